"""The forecast of one series, and its views."""
