"""The files that `weir init` gives a new project."""
