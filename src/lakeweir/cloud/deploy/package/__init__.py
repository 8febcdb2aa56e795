"""Builds and publishes the Functions' zip and the job's bundle."""
