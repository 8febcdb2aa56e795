"""Verifying deliveries as events announce them."""
