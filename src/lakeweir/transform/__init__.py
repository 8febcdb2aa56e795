"""Bronze to Silver by rules, Silver to Gold by dbt, and the catalog of both."""
