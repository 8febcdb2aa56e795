"""Intake: turn files in landing into verified deliveries in the ledger. It needs no SQL engine."""
