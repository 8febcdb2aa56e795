"""The steps of a run, from intake to the ladder and the catalog."""
