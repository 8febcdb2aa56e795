"""From files in landing to verified deliveries in the ledger. Needs a store, and no engine."""
