"""Longer output that several commands share."""
