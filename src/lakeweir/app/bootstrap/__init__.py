"""Wiring: the one place that chooses adapters."""
