"""Inferring a file's header, totals and other layout."""
