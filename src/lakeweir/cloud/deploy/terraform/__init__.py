"""Plans and applies a project's Terraform."""
