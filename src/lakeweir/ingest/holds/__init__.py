"""Checks that hold a delivery whose values may be misread: by its content, or by its history."""
