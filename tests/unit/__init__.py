"""Logic, in process. These need only Python, and `make quick` runs them."""
