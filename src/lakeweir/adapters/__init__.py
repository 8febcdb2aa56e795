"""The outside world, behind the protocols in `lakeweir.ports`."""
