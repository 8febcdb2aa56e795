"""The commands that work on any environment."""
