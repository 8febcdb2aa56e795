# A Logic App that stops compute when the guard is silent, or Azure's own budget is spent. It shares
# only the lake with the Function app. It costs about USD 1.10 a month: three operations for each look.

locals {
  # These must stay equal to lakeweir.guard.enforcement.heartbeat.
  silent_after_minutes = 11
  looks_every_minutes  = 3

  second_line = local.names.second_line
  blobs       = "Microsoft.Storage/storageAccounts/blobServices/containers/blobs"
  blob_path   = "@Resource[${local.blobs}:path]"
}

resource "azurerm_user_assigned_identity" "second_line" {
  name                = local.second_line
  resource_group_name = local.group
  location            = local.region
  tags                = local.tags
}

resource "azurerm_role_definition" "second_line" {
  name              = "Lakeweir second line (${local.names.storage})"
  description       = "Reads and writes blobs, and deletes none."
  scope             = module.settings.group_ids.foundation
  assignable_scopes = [module.settings.group_ids.foundation]

  permissions {
    data_actions = ["${local.blobs}/read", "${local.blobs}/write"]
  }
}

# Its own notes and two records, and nothing else in the lake.
resource "azurerm_role_assignment" "second_line" {
  principal_id       = azurerm_user_assigned_identity.second_line.principal_id
  principal_type     = "ServicePrincipal"
  role_definition_id = azurerm_role_definition.second_line.role_definition_resource_id
  scope              = module.lake.container_ids.lake

  condition_version = "2.0"
  condition = join(" AND ", [
    for action, records in { read = ["guard/heartbeat.json", "state/generation.json"], write = [] } : format(
      "((!(ActionMatches{'%s/%s'})) OR (%s))", local.blobs, action, join(" OR ", concat(
        ["${local.blob_path} StringStartsWith 'guard/second-line/'"],
        [for path in records : "${local.blob_path} StringEquals '${path}'"],
      ))
    )
  ])
}

locals {
  # Spelt out, so that even a first plan shows the whole definition.
  signed_in = {
    type     = "ManagedServiceIdentity"
    identity = "${module.settings.group_ids.foundation}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/${local.second_line}"
  }
  to_lake = { authentication = merge(local.signed_in, { audience = "https://storage.azure.com/" }) }
  blob_headers = {
    x-ms-version = "2023-11-03"
    x-ms-date    = "@{formatDateTime(utcNow(), 'r')}"
  }
  note_headers = { x-ms-blob-type = "BlockBlob", Content-Type = "application/json", If-None-Match = "*" }

  # Lines of an HTTP action's inputs, for each kind of call.
  calls = {
    for call, inputs in {
      lake      = merge(local.to_lake, { headers = local.blob_headers })
      new_note  = merge(local.to_lake, { headers = merge(local.blob_headers, local.note_headers) })
      workspace = { authentication = merge(local.signed_in, { audience = "2ff814a6-3304-4ab8-85cb-cd0e6f879c1d" }) }
    } : call => chomp(yamlencode(merge(inputs, { retryPolicy = { type = "fixed", count = 2, interval = "PT20S" } })))
  }
  words = merge(local.calls, { api = "https://@{outputs('Facts')['host']}/api", silent_after = local.silent_after_minutes })

  rows = [
    for row in yamldecode(file("${path.module}/second_line/steps.yml")) :
    merge({ key = null, once_done = null, permissions = null, method = "POST", body = null }, row)
  ]
  steps = [
    for n, row in local.rows : replace(replace(replace(replace(
      templatefile("${path.module}/second_line/step.yml", merge(local.words, row, {
        previous = n == 0 ? "Note_the_firing" : local.rows[n - 1].name
        version  = row.method == "DELETE" ? "-@{ticks(FACTS['at'])}" : "" # What is made again may differ.
        where = replace(row.where, "EXPOSED",
          "and(FACTS['escalates'], not(and(FACTS['is_safe'], contains(FACTS['spared'], concat('${row.kind}/', ITEM['${row.id_field}'])))))"
        )
      })),
      "/\\bID\\b/", "@{encodeUriComponent(string(ITEM['${row.id_field}']))}"),
      "ITEM", "items('${row.name}')"),
      "THING", "body('${row.name}_read')"),
    "FACTS", "outputs('Facts')")
  ]
  look = yamldecode(templatefile("${path.module}/second_line/look.yml", merge(local.words, { steps = join("\n", local.steps) })))
}

resource "azurerm_logic_app_workflow" "second_line" {
  name                = local.second_line
  resource_group_name = local.group
  location            = local.region
  tags                = local.tags

  workflow_parameters = { lake = jsonencode({ type = "String" }) }
  parameters          = { lake = "${module.lake.blob_endpoint}lake" }

  identity {
    type         = "UserAssigned"
    identity_ids = [azurerm_user_assigned_identity.second_line.id]
  }
}

# Azure refuses an action that names one which is not there yet, so the three are added in order.
resource "azurerm_logic_app_action_custom" "read_heartbeat" {
  name         = "Read_heartbeat"
  logic_app_id = azurerm_logic_app_workflow.second_line.id
  body         = jsonencode(local.look.Read_heartbeat)
}

resource "azurerm_logic_app_action_custom" "all_is_well" {
  name         = "All_is_well"
  logic_app_id = azurerm_logic_app_action_custom.read_heartbeat.logic_app_id
  body         = jsonencode(local.look.All_is_well)
}

resource "azurerm_logic_app_action_custom" "otherwise" {
  name         = "Otherwise"
  logic_app_id = azurerm_logic_app_action_custom.all_is_well.logic_app_id
  body         = jsonencode(local.look.Otherwise)
}

resource "azurerm_logic_app_trigger_recurrence" "timer" {
  name         = "timer"
  logic_app_id = azurerm_logic_app_action_custom.otherwise.logic_app_id
  frequency    = "Minute"
  interval     = local.looks_every_minutes
}

resource "azurerm_logic_app_trigger_http_request" "budget" {
  name         = "budget"
  logic_app_id = azurerm_logic_app_action_custom.otherwise.logic_app_id
  method       = "POST"
  schema       = "{}"
}

# Only the budget may use this group: whatever calls it stops compute and sets the latch.
resource "azurerm_monitor_action_group" "second_line" {
  name                = local.second_line
  resource_group_name = local.group
  short_name          = "second-line"
  tags                = local.tags

  logic_app_receiver {
    name         = "second-line"
    resource_id  = azurerm_logic_app_workflow.second_line.id
    callback_url = sensitive(azurerm_logic_app_trigger_http_request.budget.callback_url)
  }
}
