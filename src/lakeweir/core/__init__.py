"""Errors, causes, limits, records and ports: what every other package builds on."""
