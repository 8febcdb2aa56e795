"""Reading YAML into typed models, with a file and line for every error."""
