"""Builds Silver from the rules and Gold with dbt, and keeps the catalog of both."""
