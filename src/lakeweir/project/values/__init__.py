"""How numbers, currencies and other values are written in files."""
