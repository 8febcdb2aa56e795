# Who is in the workspace. The guard is not added here: `weir deploy` does that with its code.

data "azurerm_user_assigned_identity" "job" {
  name                = module.settings.names.job_identity
  resource_group_name = module.settings.names.foundation_group
}

data "azurerm_user_assigned_identity" "deployer" {
  name                = module.settings.names.deployer_identity
  resource_group_name = module.settings.names.state_group
}

locals {
  job = databricks_service_principal.job.application_id

  # The same whoever applies, so that no apply locks another deployer out.
  deployers = toset([
    for name in setunion(
      [databricks_catalog.this["main"].owner, databricks_service_principal.deployer.application_id],
      var.deployers,
    ) : lower(name)
  ])
}

resource "databricks_service_principal" "job" {
  application_id        = data.azurerm_user_assigned_identity.job.client_id
  display_name          = module.settings.names.job_identity
  workspace_access      = true
  databricks_sql_access = true
  force                 = true # After a rebuild, the account knows it already.
}

resource "databricks_service_principal" "deployer" {
  application_id        = data.azurerm_user_assigned_identity.deployer.client_id
  display_name          = module.settings.names.deployer_identity
  workspace_access      = true
  databricks_sql_access = true
  force                 = true # It may be the one that is applying this.
}

resource "databricks_permission_assignment" "deployer" {
  principal_id = databricks_service_principal.deployer.id
  permissions  = ["ADMIN"]
}

resource "databricks_permission_assignment" "group" {
  for_each = setunion(var.engineers, var.analysts, var.personal_data_readers)

  group_name  = each.key
  permissions = ["USER"]
}

resource "databricks_entitlements" "group" {
  for_each = databricks_permission_assignment.group

  group_id              = each.value.id
  databricks_sql_access = true
  workspace_access      = contains(var.engineers, each.key)
}
