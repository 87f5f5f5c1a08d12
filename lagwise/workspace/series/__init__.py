"""Step 5: the forecast of one series, and its views."""
