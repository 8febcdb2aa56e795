"""Parts together: with dbt, or against the stand-ins for Azure, Databricks and sources."""
