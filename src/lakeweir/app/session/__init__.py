"""What the command line and the Python API share. Nothing here prints, prompts or exits."""
