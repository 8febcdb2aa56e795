"""Lakeweir. The public surface is the `weir` command; every module here is internal."""
