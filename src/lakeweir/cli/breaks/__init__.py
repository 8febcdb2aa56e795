"""The `weir break` commands."""
