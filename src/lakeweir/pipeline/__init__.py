"""A run and its state: intake, land, plan, build, reconcile, record. Start at `run.py`."""
