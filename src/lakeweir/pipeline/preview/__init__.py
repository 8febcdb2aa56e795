"""Figures of a dry run, which happens in a temporary project."""
