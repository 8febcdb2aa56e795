"""A run: verify, land, build, reconcile, record."""
