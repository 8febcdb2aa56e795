"""The `Warehouse` adapter for a Databricks SQL warehouse."""
