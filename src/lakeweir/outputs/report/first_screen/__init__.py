"""What the report opens with: the verdict, the money in doubt, and whom to ask."""
