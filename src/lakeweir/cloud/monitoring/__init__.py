"""Finding an environment's problems, and alerting on them."""
