"""`weir source add`: rules and a catalog entry, proposed from a sample."""
