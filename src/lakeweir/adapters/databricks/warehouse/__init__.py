"""A Databricks SQL warehouse as the warehouse."""
