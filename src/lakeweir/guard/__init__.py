"""The spend guard: it estimates cloud spend, and stops compute before the budget is passed."""
