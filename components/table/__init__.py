"""The parts of the All series page."""
