"""One HTML file that says whether the figures can be trusted, and shows them."""
