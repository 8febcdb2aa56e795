"""Checks that hold a delivery whose values may be misread."""
