"""Acting on the guard's decisions: the kill switch, the teardown and the second line's records."""
