mock_provider "azurerm" {
  override_data {
    target = data.azurerm_user_assigned_identity.job
    values = { client_id = "00000000-0000-0000-0000-000000000001" }
  }

  override_data {
    target = data.azurerm_user_assigned_identity.deployer
    values = { client_id = "00000000-0000-0000-0000-000000000002" }
  }
}

mock_provider "databricks" {
  mock_data "databricks_current_user" {
    defaults = { user_name = "Ada@example.com" }
  }
}

mock_provider "http" {
  mock_data "http" {
    defaults = { response_body = "{}" }
  }
}

variables {
  environment   = "dev"
  settings_file = "../../modules/settings/tests/weir.yml"
  workspace_url = "https://workspace.invalid"
}

run "analysts_read_gold_only_the_job_writes_and_every_deployer_may_run_it" {
  command = plan

  variables {
    account_id   = "00000000-0000-0000-0000-000000000003"
    engineers    = ["engineers"]
    analysts     = ["analysts"]
    deployers    = ["bo@example.com", "ada@example.com"]
    read_billing = true

    personal_data_readers = ["privacy"]
  }

  assert {
    condition     = toset([for grants in databricks_grants.silver_and_ops : grants.schema]) == toset(["booksdev_lakehouse.silver", "booksdev_lakehouse.ops"])
    error_message = "Besides Gold, engineers read only the schemas that are masked."
  }

  assert {
    condition     = databricks_catalog.this["main"].properties.weir_personal_data_readers == "[\"privacy\"]"
    error_message = "The job learns from the catalog whom its masks let through."
  }

  assert {
    condition = {
      for securable, grants in local.grants : securable => grants.analysts if can(grants.analysts)
    } == { main_catalog = ["USE_CATALOG"], gold = ["USE_SCHEMA", "SELECT"] }
    error_message = "Analysts may enter the catalog and read Gold, and no more."
  }

  assert {
    condition     = one(databricks_grants.gold).schema == "booksdev_lakehouse.gold"
    error_message = "The analysts' grant must be on Gold."
  }

  assert {
    condition = alltrue([
      for grants in databricks_grants.catalog :
      [for grant in grants.grant : grant.principal if contains(grant.privileges, "MODIFY")] == [local.job]
    ])
    error_message = "The job, and nobody else, writes tables."
  }

  assert {
    condition     = [for grant in databricks_grants.catalog["smoke"].grant : grant.principal if contains(grant.privileges, "SELECT")] == [local.job]
    error_message = "Only the job reads the smoke catalog."
  }

  assert {
    condition     = [for grant in databricks_grants.service_credential.grant : grant.principal if contains(grant.privileges, "ACCESS")] == [local.job]
    error_message = "The service credential can write to the whole lake, so only the job may use it."
  }

  assert {
    condition     = databricks_external_location.this["lake"].read_only
    error_message = "No SQL may change the archive."
  }

  assert {
    condition = one([
      for rule in databricks_access_control_rule_set.job.grant_rules : toset(rule.principals) if rule.role == "roles/servicePrincipal.user"
    ]) == toset(["users/ada@example.com", "users/bo@example.com", "servicePrincipals/00000000-0000-0000-0000-000000000002"])
    error_message = "Each deployer, and nobody else, may run a job as the job's principal."
  }

  assert {
    condition     = one(databricks_grant.billing).principal == "00000000-0000-0000-0000-000000000001"
    error_message = "The job was to read system.billing."
  }

  assert {
    condition = alltrue([
      databricks_sql_endpoint.this.enable_serverless_compute,
      databricks_sql_endpoint.this.cluster_size == "2X-Small",
      databricks_sql_endpoint.this.max_num_clusters == 1,
      databricks_sql_endpoint.this.auto_stop_mins <= 5,
    ])
    error_message = "By default the warehouse is the smallest serverless one, and soon stops."
  }
}

run "a_workspace_that_does_not_name_its_account_is_refused" {
  command = plan

  expect_failures = [data.http.workspace]
}

run "bad_values_are_refused" {
  command = plan

  variables {
    account_id        = "my-account"
    engineers         = ["ada@example.com"]
    deployers         = ["engineers"]
    warehouse_size    = "Tiny"
    auto_stop_minutes = 0
    adopt             = ["databricks_catalog/booksprod_lakehouse"]
  }

  expect_failures = [
    var.account_id,
    var.engineers,
    var.deployers,
    var.warehouse_size,
    var.auto_stop_minutes,
    var.adopt,
  ]
}

run "a_bare_host_a_long_idle_time_and_engineers_as_analysts_are_refused" {
  command = plan

  variables {
    workspace_url     = "workspace.invalid"
    auto_stop_minutes = 120
    engineers         = ["everyone"]
    analysts          = ["everyone"]
  }

  expect_failures = [var.workspace_url, var.auto_stop_minutes, var.analysts]
}
