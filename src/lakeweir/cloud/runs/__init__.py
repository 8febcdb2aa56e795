"""Launching the Databricks job, and what the job does."""
