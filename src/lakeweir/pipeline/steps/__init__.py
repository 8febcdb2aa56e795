"""The steps of a run, from Bronze to the ladder and the catalog."""
