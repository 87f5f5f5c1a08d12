"""Cross-validation, error measures and calibration, for any `Forecaster`."""
