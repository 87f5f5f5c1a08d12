"""The parts of steps 1 to 4."""
