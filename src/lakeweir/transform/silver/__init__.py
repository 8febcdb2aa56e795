"""Compiling an entity's rules to plain SQL, and building its tables with it."""
