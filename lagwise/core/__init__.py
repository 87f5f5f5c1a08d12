"""The types and rules that every other layer speaks."""
