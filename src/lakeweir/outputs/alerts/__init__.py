"""Alerts from the pipeline and the guard, and sending them to mail, chat and webhooks."""
