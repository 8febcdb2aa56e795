"""Building and publishing the Functions' zip and the job's bundle."""
