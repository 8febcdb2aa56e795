# The Function app's identity, and all that it may do in Azure but read the vault: see vault.tf.

resource "azurerm_user_assigned_identity" "guard" {
  name                = local.names.guard_identity
  resource_group_name = local.group
  location            = local.region
  tags                = local.tags
}

resource "azurerm_role_assignment" "guard" {
  for_each = {
    landing = { role = "Storage Blob Data Contributor", scope = module.lake.container_ids.landing }
    lake    = { role = "Storage Blob Data Contributor", scope = module.lake.container_ids.lake }
    host    = { role = "Storage Blob Data Owner", scope = module.function_storage.id }
    queues  = { role = "Storage Queue Data Contributor", scope = module.function_storage.id }

    # Each workspace's managed group is new, so no narrower scope holds the whole bill.
    bill = { role = "Cost Management Reader", scope = local.subscription_id }
  }

  principal_id         = azurerm_user_assigned_identity.guard.principal_id
  principal_type       = "ServicePrincipal"
  role_definition_name = each.value.role
  scope                = each.value.scope
}

# What lakeweir.adapters.azure.resources does, and signing in. It can make nothing that bills, and its group holds no data.
resource "azurerm_role_definition" "guard" {
  name              = "Lakeweir guard (${local.names.storage})"
  description       = "Finds, enters and deletes a workspace, and deletes its NAT gateway and its public IP."
  scope             = module.settings.group_ids.workspace
  assignable_scopes = [module.settings.group_ids.workspace]

  permissions {
    actions = [
      "Microsoft.Databricks/workspaces/read",
      "Microsoft.Databricks/workspaces/delete",
      "Microsoft.Databricks/workspaces/assignWorkspaceAdmin/action", # It lets itself in.
      "Microsoft.Network/natGateways/read",
      "Microsoft.Network/natGateways/delete",
      "Microsoft.Network/publicIPAddresses/read",
      "Microsoft.Network/publicIPAddresses/delete",

      # Detaching the gateway writes each subnet back whole, which joins all that it still links to.
      "Microsoft.Network/virtualNetworks/subnets/read",
      "Microsoft.Network/virtualNetworks/subnets/write",
      "Microsoft.Network/networkSecurityGroups/join/action",
      "Microsoft.Network/networkIntentPolicies/join/action",
    ]
  }
}

resource "azurerm_role_assignment" "guard_tears_down" {
  principal_id       = azurerm_user_assigned_identity.guard.principal_id
  principal_type     = "ServicePrincipal"
  role_definition_id = azurerm_role_definition.guard.role_definition_resource_id
  scope              = module.settings.group_ids.workspace
}
