"""Inferring which rows are booked, pending or failed."""
