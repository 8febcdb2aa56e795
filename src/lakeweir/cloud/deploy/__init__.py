"""Packages a project, deploys it to Azure, and checks the result."""
