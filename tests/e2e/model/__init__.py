"""Silver as docs/guides/rules.md words it, in plain Python, to compare with the generated SQL."""
