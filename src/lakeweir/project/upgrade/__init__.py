"""`weir upgrade`: brings the files that a release gave a project to the installed release."""
