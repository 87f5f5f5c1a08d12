"""The five steps as a forecaster: adjust the series, identify a SARIMA, and forecast with it."""
