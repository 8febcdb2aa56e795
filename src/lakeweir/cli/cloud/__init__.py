"""The commands that need Azure."""
