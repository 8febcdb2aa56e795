"""Intake in the cloud: verifying deliveries as events announce them, and scheduled pulls."""
