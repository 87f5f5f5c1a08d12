"""Columns of text to times."""
