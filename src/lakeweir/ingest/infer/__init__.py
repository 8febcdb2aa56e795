"""`weir source add`: propose rules and a catalog entry from a sample. Start at `proposal.py`."""
