"""`weir upgrade`: bring the files that a release gave a project up to the installed release."""
