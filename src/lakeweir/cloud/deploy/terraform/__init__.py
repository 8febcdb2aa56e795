"""Planning and applying a project's Terraform."""
