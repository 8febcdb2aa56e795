"""Lakeweir. Its public surface is the `weir` command, and what a generator is given."""
