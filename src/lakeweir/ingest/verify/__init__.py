"""Verifying a delivery against its manifest, and writing its archive and Bronze."""
