"""The outside world, behind the protocols in `lakeweir.core.ports`."""
