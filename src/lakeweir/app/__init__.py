"""The application layer, which wires adapters for the CLI, the API, the Functions and the job."""
