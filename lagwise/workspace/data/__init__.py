"""The data of an analysis: one series, a table of them, and what their columns are."""
