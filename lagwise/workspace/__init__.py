"""One analysis: all that the user chose, all that follows from it, and where it is kept."""
