"""Printing of the longer command outputs: run summaries, plans, prices and the guard's status."""
