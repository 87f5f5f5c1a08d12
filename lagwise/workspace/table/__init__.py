"""The forecasts of a whole table, and their views. One series is a table of one."""
