"""Finds a table's header, sections and records among the lines of a file."""
