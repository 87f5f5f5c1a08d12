"""A finished analysis as files for other people and programs."""
