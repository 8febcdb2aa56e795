"""Compiles an entity's rules to plain SQL, and builds its tables with it."""
