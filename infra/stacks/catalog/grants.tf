# Who may do what in Unity Catalog. An apply takes away any other grant on these objects.

locals {
  roles = {
    deployers = local.deployers
    job       = [local.job]
    engineers = var.engineers
    analysts  = var.analysts
    # Last by name, so that a group which also has another role gets these wider rights.
    personal_data_readers = var.personal_data_readers
  }

  reading = ["USE_CATALOG", "USE_SCHEMA", "SELECT"]
  writing = concat(local.reading, ["CREATE_SCHEMA", "CREATE_TABLE", "CREATE_FUNCTION", "MODIFY"])

  # MANAGE lets a deployer who is not the owner change an object, and bind it to a new workspace.
  privileges = {
    main_catalog = {
      deployers = concat(local.reading, ["CREATE_SCHEMA", "MANAGE"])
      job       = local.writing
      engineers = ["USE_CATALOG"]
      analysts  = ["USE_CATALOG"]

      personal_data_readers = local.reading
    }
    smoke_catalog = {
      deployers = ["USE_CATALOG", "MANAGE"]
      job       = local.writing
    }
    # A view reads with the rights of its owner, the job. So Gold's views need no grant on Silver.
    gold = {
      engineers = ["USE_SCHEMA", "SELECT"]
      analysts  = ["USE_SCHEMA", "SELECT"]
    }
    # The job masks personal columns in Gold and in these. Other schemas hold rows as they came.
    silver_and_ops = {
      engineers = ["USE_SCHEMA", "SELECT"]
    }
    lake_location = {
      deployers = ["READ_FILES", "MANAGE"]
      job       = ["READ_FILES"]

      personal_data_readers = ["READ_FILES"]
    }
    catalog_location = {
      deployers = ["CREATE_MANAGED_STORAGE", "MANAGE"]
    }
    storage_credential = {
      deployers = ["CREATE_EXTERNAL_LOCATION", "MANAGE"]
    }
    service_credential = {
      deployers = ["MANAGE"]
      job       = ["ACCESS"]
    }
  }

  grants = {
    for securable, by_role in local.privileges : securable => merge([
      for role, privileges in by_role : { for name in local.roles[role] : name => privileges }
    ]...)
  }
}

resource "databricks_grants" "catalog" {
  for_each = databricks_catalog.this

  catalog = each.value.name

  dynamic "grant" {
    for_each = local.grants["${each.key}_catalog"]

    content {
      principal  = grant.key
      privileges = grant.value
    }
  }
}

resource "databricks_grants" "gold" {
  count = length(setunion(var.analysts, var.engineers)) > 0 ? 1 : 0

  schema = "${databricks_schema.this["gold"].catalog_name}.${databricks_schema.this["gold"].name}"

  dynamic "grant" {
    for_each = local.grants.gold

    content {
      principal  = grant.key
      privileges = grant.value
    }
  }
}

resource "databricks_grants" "silver_and_ops" {
  for_each = toset(length(var.engineers) > 0 ? ["silver", "ops"] : [])

  schema = "${databricks_schema.this[each.key].catalog_name}.${databricks_schema.this[each.key].name}"

  dynamic "grant" {
    for_each = local.grants.silver_and_ops

    content {
      principal  = grant.key
      privileges = grant.value
    }
  }
}

resource "databricks_grants" "location" {
  for_each = databricks_external_location.this

  external_location = each.value.name

  dynamic "grant" {
    for_each = local.grants["${each.key}_location"]

    content {
      principal  = grant.key
      privileges = grant.value
    }
  }
}

resource "databricks_grants" "storage_credential" {
  storage_credential = databricks_storage_credential.this.name

  dynamic "grant" {
    for_each = local.grants.storage_credential

    content {
      principal  = grant.key
      privileges = grant.value
    }
  }
}

resource "databricks_grants" "service_credential" {
  credential = databricks_credential.job.name

  dynamic "grant" {
    for_each = local.grants.service_credential

    content {
      principal  = grant.key
      privileges = grant.value
    }
  }
}

# The system catalog is the whole account's, so these two touch the job's grants alone.

resource "databricks_grant" "system" {
  count = var.read_billing ? 1 : 0

  catalog    = "system"
  principal  = local.job
  privileges = ["USE_CATALOG"]
}

resource "databricks_grant" "billing" {
  count = var.read_billing ? 1 : 0

  schema     = "system.billing"
  principal  = local.job
  privileges = ["USE_SCHEMA", "SELECT"]
}
