"""Seasons of any length: their columns, and which of them a series has."""
