"""Getting the figures to the people who use them."""
