"""Listing, stopping and restoring a workspace's compute, for the guard."""
