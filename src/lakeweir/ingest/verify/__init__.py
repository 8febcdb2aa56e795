"""Verify a delivery against its manifest, and write its archive copy and its Bronze files."""
