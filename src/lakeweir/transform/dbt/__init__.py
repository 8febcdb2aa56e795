"""What Lakeweir writes into a project's dbt folder: macros, and the names of Silver's tables."""
