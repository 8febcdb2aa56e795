# All follow from the lake's name, since nothing else in Azure can have that one. The groups and the
# state account must stay equal to lakeweir.project.settings.names.

locals {
  # Accounts and vaults have at most 24 characters, and are unique in all of Azure.
  digest = substr(sha256(local.storage), 0, 8)

  names = {
    storage          = local.storage
    foundation_group = local.storage
    workspace_group  = "${local.storage}-workspace"
    state_group      = "${local.storage}-state"

    state_account    = "${substr(local.storage, 0, 14)}tf${local.digest}"
    function_account = "${substr(local.storage, 0, 14)}fn${local.digest}"
    key_vault        = "kv-${substr(local.storage, 0, 12)}-${local.digest}"
    function_app     = "${local.storage}-${local.digest}"

    workspace         = local.storage
    access_connector  = "${local.storage}-connector"
    deployer_identity = "${local.storage}-deployer"
    guard_identity    = "${local.storage}-guard"
    job_identity      = "${local.storage}-job"
    second_line       = "${local.storage}-second-line"
  }
}
