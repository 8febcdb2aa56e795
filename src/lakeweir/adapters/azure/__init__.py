"""Azure: storage, resources, cost, prices and secrets."""
