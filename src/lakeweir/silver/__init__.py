"""From rules to dbt models, and the macros that those stand on."""
