"""Rows with times and values to series on a regular calendar."""
