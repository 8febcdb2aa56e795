"""A Databricks workspace: sign-in, jobs, the SQL warehouse and compute."""
