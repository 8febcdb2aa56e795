"""Deciding when to warn, stop or tear down. Nothing here acts."""
