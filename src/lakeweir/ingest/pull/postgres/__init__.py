"""Pulling a table from PostgreSQL."""
