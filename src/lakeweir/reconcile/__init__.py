"""The reconciliation ladder: each rung compares a layer with the one before it."""
