"""Whole projects, driven as users drive them, and the long trials."""
