# Reads weir.yml as lakeweir.project.settings.environments does. A missing key becomes an empty value here, and
# the output that needs it says what to write.

locals {
  document = yamldecode(file(var.settings_file))
  declared = local.document.environments[var.environment]
  place    = "environments.${var.environment}"

  project      = try(trimspace(local.document.name), "")
  subscription = try(lower(local.declared.subscription), "")
  region       = try(lower(replace(local.declared.region, " ", "")), "")
  recipients   = try(compact(flatten([local.declared.recipients])), [])

  # An account's name, or its Blob address, in which the name is the path or else starts the host.
  lakes = {
    for name, environment in local.document.environments : name => try(
      regex("^https://[^/]+/([^/]+)/*$", environment.storage)[0],
      regex("^https://([^./]+)", environment.storage)[0],
      trimspace(environment.storage),
      "",
    )
  }
  storage = local.lakes[var.environment]
}
