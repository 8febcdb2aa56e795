"""Getting a project into the cloud."""
