"""Keeping an analysis, sending it on, and carrying it over to a newer file."""
