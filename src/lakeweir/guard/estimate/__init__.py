"""What has been spent, according to Azure's bill and to our own estimate."""
