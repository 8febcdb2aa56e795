"""The `Warehouse` adapter for DuckDB."""
