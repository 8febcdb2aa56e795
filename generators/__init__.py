"""Lumen Ridge's made-up world. `weir generate` loads these modules by path."""
