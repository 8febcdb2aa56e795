"""`powerbi.yml`: the reports that a project declares."""
