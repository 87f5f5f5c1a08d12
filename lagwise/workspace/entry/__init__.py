"""What users type or paste, as numbers and times."""
