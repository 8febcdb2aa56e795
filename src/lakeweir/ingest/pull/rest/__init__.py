"""Pull records from a REST API, as JSON Lines."""
