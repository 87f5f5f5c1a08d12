"""Keeping an analysis, and sending it on."""
