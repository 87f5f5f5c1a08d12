"""Benchmarks, which are run as modules from the root of a checkout."""
