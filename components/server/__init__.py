"""Serving the pages: who may come in, what is held for them, and how actions arrive."""
