"""How much one series may ask for."""

MAX_POINTS = 200_000
MAX_HORIZON = 10_000
