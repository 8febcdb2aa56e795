"""Runs dbt, validates and traces a project's models, and generates Lakeweir's dbt files."""
