"""Dev and prod share nothing but code, even in one subscription."""

import re
from fnmatch import fnmatch

from tests.integration.infra.policy.breaking import broken_by, change, drop, point
from tests.integration.infra.policy.roles import actions_of, covers

ASSIGNMENT, FEDERATION = "azurerm_role_assignment", "azurerm_federated_identity_credential"
DEPLOYER = "azurerm_user_assigned_identity.deployer"
# Their names need only differ within a parent that is itself not shared.
NESTED = (
    "*container",
    "*queue",
    "*subnet",
    "*_lock",
    "*event_subscription",
    "*credential",
    "*_zone",
    "*logic_app_action*",
    "*logic_app_trigger*",
)


def names_in(resources):
    own = (each for each in resources if not any(fnmatch(each.type, kind) for kind in NESTED))
    return {each["name"] for each in own} - {None}


def the_others(kind):
    return lambda estate: next(each["name"] for each in estate.others if each.type == kind)


def the_others_group(estate):
    return estate.group_id(the_others("azurerm_resource_group")(estate))


@broken_by(
    change("azurerm_key_vault", "tags", None),
    change("azurerm_nat_gateway", "tags.environment", "dev"),
    change("azurerm_resource_group", "tags.lake", "another"),
)
def whatever_can_be_tagged_says_whose_it_is(estate):
    expected = {
        "application": "lakeweir",
        "project": estate.project.name,
        "environment": estate.name,
        "lake": estate.settings.names.storage,
    }
    taggable = (each for each in estate.resources if "tags" in each.values)
    assert [each.address for each in taggable if each["tags"] != expected] == []


@broken_by(
    *(
        change(address, "name", the_others(address.rpartition(".")[2]))
        for address in (
            "azurerm_key_vault",
            "azurerm_user_assigned_identity",
            "azurerm_role_definition",
            "module.state.azurerm_storage_account",
        )
    )
)
def no_name_is_shared(estate):
    assert not names_in(estate.resources) & names_in(estate.others)


@broken_by(
    change("azurerm_key_vault", "resource_group_name", the_others("azurerm_resource_group")),
    drop('azurerm_resource_group.this["state"]'),
)
def everything_is_in_the_three_groups_that_the_guard_counts(estate):
    made = {group["name"] for group in estate.all("azurerm_resource_group")}
    used = {each["resource_group_name"] for each in estate.resources} - {None}
    assert made == used == set(estate.settings.names.groups)


@broken_by(
    change("module.state.azurerm_storage_account", "name", "everyones"),
    change("module.state.azurerm_storage_account", "blob_properties.versioning_enabled", False),
)
def state_has_an_account_of_its_own_that_keeps_versions(estate):
    account = estate.one("azurerm_storage_account", name=estate.settings.names.state_account)
    assert account["blob_properties.versioning_enabled"]


@broken_by(
    change(f'{ASSIGNMENT}.deployer["lake"]', "scope", the_others_group),
    change(f"{ASSIGNMENT}.connector", "scope", lambda estate: f"{the_others_group(estate)}/lake"),
    point(f"{ASSIGNMENT}.app_reads_secrets", "scope", "data.azurerm_key_vault.dev"),
)
def no_role_is_given_in_another_environment(estate):
    groups = [estate.group_id(group) for group in estate.settings.names.groups]
    for each in estate.all(ASSIGNMENT):
        if (scope := each["scope"]) is None:
            assert estate.at(each.source_of("scope")), each.address
        elif scope != estate.subscription_id:
            assert any(covers(group, scope) for group in groups), each.address


@broken_by(
    change(f'{ASSIGNMENT}.deployer["bill"]', "role_definition_name", "Contributor"),
    change(f'{ASSIGNMENT}.deployer["bill"]', "role_definition_name", "Storage Blob Data Reader"),
    change(f"{ASSIGNMENT}.guard_tears_down", "scope", lambda estate: estate.subscription_id),
    change("azurerm_role_definition.planner", "permissions.actions", ["*/read"]),
)
def the_whole_subscription_is_only_read_and_only_for_its_bill_and_its_roles(estate):
    services = "Authorization|Consumption|CostManagement|Resources"
    for each in estate.all(ASSIGNMENT, scope=estate.subscription_id):
        for action in actions_of(estate, each):
            assert re.fullmatch(rf"Microsoft\.({services})/.+/read", action), each.address


@broken_by(
    change(f"{ASSIGNMENT}.deployer_gives_roles", "condition", None),
    change(f'{ASSIGNMENT}.deployer["foundation_group"]', "role_definition_name", "Owner"),
)
def nobody_gives_roles_without_a_condition(estate):
    for role in ("Owner", "User Access Administrator", "Role Based Access Control Administrator"):
        assert all(each["condition"] for each in estate.all(ASSIGNMENT, role_definition_name=role))


@broken_by(
    change(FEDERATION, "subject", "repo:example/ridge:environment:dev"),
    change(FEDERATION, "subject", "repo:example/ridge:ref:refs/heads/main"),
    change(FEDERATION, "issuer", "https://example.com"),
    point(FEDERATION, "user_assigned_identity_id", "azurerm_user_assigned_identity.guard"),
)
def only_the_github_environment_of_the_same_name_signs_in_as_the_deployer(estate):
    for each in estate.all(FEDERATION):
        assert each.source_of("user_assigned_identity_id") == DEPLOYER
        assert each["issuer"] == "https://token.actions.githubusercontent.com"
        assert each["subject"].endswith(f":environment:{estate.name}")


def let_real_data_into_dev(estate):
    environments = estate.project.environments
    environments["dev"] = environments["dev"].model_copy(update={"real_data": True})


@broken_by(let_real_data_into_dev)
def dev_takes_only_synthetic_or_masked_data(estate):
    assert not estate.project.environments["dev"].real_data
