"""A whole table: its forecasts, rows and overrides."""
