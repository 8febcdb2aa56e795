"""Measurements. Run one with `make bench`, on an otherwise idle machine."""
