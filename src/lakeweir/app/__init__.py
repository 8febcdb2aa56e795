"""What the command line, the Python API, the Functions and the job do, and its wiring."""
