"""The kill switch and the teardown."""
