"""A project's files, loaded and validated."""
