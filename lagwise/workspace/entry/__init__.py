"""What users type, paste or bring in a file beside the data, as changes to an analysis."""
