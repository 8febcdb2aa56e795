"""What is disposable: the network and the workspace."""

from tests.integration.infra.policy.breaking import broken_by, change, drop, duplicate

WORKSPACE = "azurerm_databricks_workspace"
GUARDS = "azurerm_subnet_network_security_group_association"


@broken_by(
    change(WORKSPACE, "custom_parameters.no_public_ip", False),
    change("azurerm_subnet.clusters", "default_outbound_access_enabled", True),
    duplicate("azurerm_public_ip"),
)
def compute_has_no_public_address(estate):
    assert estate.one(WORKSPACE)["custom_parameters.no_public_ip"]
    assert not any(each["default_outbound_access_enabled"] for each in estate.all("azurerm_subnet"))
    assert len(estate.all("azurerm_public_ip")) == len(estate.all("azurerm_nat_gateway"))


@broken_by(
    change(WORKSPACE, "custom_parameters.public_subnet_name", None),
    change("azurerm_subnet.clusters", "delegation", []),
)
def the_workspace_is_in_two_delegated_subnets_of_our_own(estate):
    workspace = estate.one(WORKSPACE)
    for side in ("public", "private"):
        subnet = estate.one(
            "azurerm_subnet", name=workspace[f"custom_parameters.{side}_subnet_name"]
        )
        assert subnet["delegation.service_delegation.name"] == "Microsoft.Databricks/workspaces"


@broken_by(drop(f"{GUARDS}.clusters"), drop(f"{GUARDS}.endpoints"))
def every_subnet_has_a_security_group(estate):
    guarded = {each.address.replace(GUARDS, "azurerm_subnet") for each in estate.all(GUARDS)}
    assert guarded == {subnet.address for subnet in estate.all("azurerm_subnet")}


@broken_by(change(WORKSPACE, "sku", "trial"))
def it_is_a_trial_only_if_weir_yml_says_so(estate):
    assert estate.one(WORKSPACE)["sku"] == ("trial" if estate.settings.trial else "premium")


@broken_by(
    change("azurerm_nat_gateway", "resource_group_name", "elsewhere"),
    change("azurerm_key_vault", "resource_group_name", lambda e: e.settings.names.workspace_group),
)
def the_group_that_the_guard_deletes_from_holds_this_stack_and_nothing_else(estate):
    group = estate.settings.names.workspace_group
    for each in (each for each in estate.resources if each["resource_group_name"]):
        assert (each.stack == "workspace") == (each["resource_group_name"] == group), each.address
