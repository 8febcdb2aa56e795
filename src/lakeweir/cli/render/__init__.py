"""The longer output of commands."""
