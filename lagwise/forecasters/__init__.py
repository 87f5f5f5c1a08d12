"""Forecasting methods, each a `Forecaster`. `policy.py` lists them."""
