"""Spikes, temporary changes and level shifts."""
