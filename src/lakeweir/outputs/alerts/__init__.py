"""What people are told, by the pipeline and the guard alike, and how it gets to them."""
