"""Adapters for Azure, Databricks, DuckDB and the local machine, behind the core's protocols."""
