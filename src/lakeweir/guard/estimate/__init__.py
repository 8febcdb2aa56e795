"""What has been spent, by the bill and by our own estimate."""
