"""A source's `pull`: where its deliveries are fetched from."""
