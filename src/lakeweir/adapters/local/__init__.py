"""A laptop's folders, locks and environment variables."""
