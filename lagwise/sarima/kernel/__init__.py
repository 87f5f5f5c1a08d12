"""Compiled code that finds SARIMA optima quickly. `docs/methods.md` derives it."""
