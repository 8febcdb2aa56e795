"""Pull the files that a sender leaves in a folder or on an SFTP server, each as a delivery."""
