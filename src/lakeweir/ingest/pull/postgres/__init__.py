"""Pull a table from PostgreSQL."""
