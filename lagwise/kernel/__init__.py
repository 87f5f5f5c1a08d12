"""The loops that numba compiles: SARIMA optima, breaks, smoothing and the level regression."""
