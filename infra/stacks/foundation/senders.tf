# Each sender has a container, and a role on nothing else. Intake takes a file's container for its
# sender. A folder of `landing` would not do: a role there can delete the whole container.

locals {
  # Must stay equal to lakeweir.project.settings.senders.
  sender_containers = { for name in keys(module.settings.senders) : name => "landing-${name}" }
}

resource "azurerm_role_assignment" "senders" {
  for_each = merge([
    for name, ids in module.settings.senders : { for id in ids : "${name}/${id}" => { name = name, id = id } }
  ]...)

  principal_id         = each.value.id
  role_definition_name = "Storage Blob Data Contributor"
  scope                = module.lake.container_ids[local.sender_containers[each.value.name]]
}

resource "azurerm_role_assignment" "guard_takes_deliveries" {
  for_each = local.sender_containers

  principal_id         = azurerm_user_assigned_identity.guard.principal_id
  principal_type       = "ServicePrincipal"
  role_definition_name = "Storage Blob Data Contributor"
  scope                = module.lake.container_ids[each.value]
}
