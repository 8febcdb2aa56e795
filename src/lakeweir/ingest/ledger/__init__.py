"""The ledger: the record of every delivery, and of what people decided about it."""
