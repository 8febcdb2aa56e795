# The catalogs and their schemas. They belong to the region's metastore, and outlive the workspace.

module "settings" {
  source = "../../modules/settings"

  environment   = var.environment
  settings_file = var.settings_file
}

data "databricks_current_user" "this" {}

locals {
  # Environments may share a metastore, so each name starts with the lake's. `weir rebuild` relies
  # on that to tell whose an object is. The bare name is taken by the workspace's default catalog.
  lake = module.settings.names.storage

  catalogs = {
    main = {
      name    = "${local.lake}_lakehouse"
      comment = "${module.settings.project}, ${var.environment}. Only the Lakeweir job writes here."
    }
    smoke = {
      name    = "${local.lake}_lakehouse_smoke"
      comment = "What `weir smoke` loads. Nothing here is kept."
    }
  }

  # The job reads this, and writes the groups into its masks.
  for_masks = { weir_personal_data_readers = jsonencode(var.personal_data_readers) }

  # The job makes any other schema that a dbt model names, and all of the smoke catalog's.
  schemas = {
    bronze    = "Every delivered row, as text."
    batch     = "What the current run works on."
    staging   = "Bronze, bound to the declared columns and types."
    silver    = "One row per declared grain."
    set_aside = "Each Bronze row that is not current, with the reason."
    gold      = "Facts, dimensions and marts: all that analysts see."
    business  = "What the business checks compare."
    ops       = "Runs, gates and reconciliation."
  }
}

resource "databricks_catalog" "this" {
  for_each = local.catalogs

  name                           = each.value.name
  comment                        = each.value.comment
  properties                     = merge(module.settings.tags, local.for_masks)
  storage_root                   = "${trimsuffix(databricks_external_location.this["catalog"].url, "/")}/${each.key}"
  isolation_mode                 = "ISOLATED" # Which binds this workspace, and no other.
  enable_predictive_optimization = var.predictive_optimization ? "ENABLE" : "DISABLE"
  owner                          = data.databricks_current_user.this.user_name

  lifecycle {
    # The owner is the one record of who first applied this that survives a rebuild.
    ignore_changes = [owner]
  }
}

resource "databricks_schema" "this" {
  for_each = local.schemas

  catalog_name = databricks_catalog.this["main"].name
  name         = each.key
  comment      = each.value
}
