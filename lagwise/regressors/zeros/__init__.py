"""Zeros, closures and values below zero."""
