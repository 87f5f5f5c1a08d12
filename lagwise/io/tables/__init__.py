"""Bytes to a table of named columns of text."""
