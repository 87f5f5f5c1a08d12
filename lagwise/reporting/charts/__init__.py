"""Every chart as plain plotly data with its reading, for the pages and the report alike."""
