"""Looking at a series before any model is fitted."""
