"""The rules' functions on Spark, made to give the same results as on DuckDB."""
