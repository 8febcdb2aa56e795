"""What the command line and the Python API both do. Nothing here prints, asks or exits."""
