"""The commands that deploy, check and guard an environment in Azure."""
