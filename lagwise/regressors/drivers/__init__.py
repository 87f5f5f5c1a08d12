"""Drivers and the user's events: their columns, their values and how far they are trusted."""
