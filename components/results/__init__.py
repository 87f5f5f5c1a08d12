"""The parts of step 5."""
