"""Many series at once: their hierarchy, reconciliation, overrides and the executors."""
