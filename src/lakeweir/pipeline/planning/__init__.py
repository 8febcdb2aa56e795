"""Working out what a run has to build."""
