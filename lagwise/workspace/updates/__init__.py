"""Carrying an analysis over to a newer file."""
