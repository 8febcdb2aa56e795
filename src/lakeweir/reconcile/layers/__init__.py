"""Rungs 1 to 5: each layer against the one before it."""
