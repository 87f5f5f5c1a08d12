"""The lagwise service layer."""
