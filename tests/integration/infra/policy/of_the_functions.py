"""The Functions get what they need, and no more."""

import re
from dataclasses import replace

from lakeweir.project.settings.senders import sender_container
from tests.integration.infra.policy.breaking import broken_by, change, drop, duplicate, edit, point
from tests.integration.infra.policy.needs import GROUP, LAKE, VAULT
from tests.integration.infra.policy.roles import BLOBS, MESSAGES, Call, actions_of, allows, refused

GUARD = "azurerm_user_assigned_identity.guard"
APP = "azurerm_function_app_flex_consumption"
ROLE = "azurerm_role_definition.guard"
FILE = "stacks/foundation/functions.tf"


def app_settings(estate):
    """From the source, since a plan hides a map in which any value is unknown."""
    ((_, app),) = estate.source.resources(APP)
    settings = {}
    for name in re.findall(r"local\.(\w+)", app["app_settings"]):
        part = estate.source.local("foundation", name)
        is_plain = isinstance(part, dict)
        settings |= part if is_plain else dict(re.findall(r'(\w+) = "([^"]*)"', part))
    return settings


def code_calls(estate):
    """Only pulls and webhooks read the vault. A sender's container is used as landing is."""
    group = estate.one("azurerm_databricks_workspace")["resource_group_name"]
    has_webhook = any(channel.url for channel in estate.settings.channels.values())
    calls = {
        replace(call, scope=call.scope.replace(GROUP, group).replace(LAKE, estate.lake_id))
        for call in estate.needs.calls
        if call.scope != VAULT or estate.settings.pulls or has_webhook
    }
    return calls | {
        replace(call, scope=estate.container_id(sender_container(name)))
        for call in calls
        for name in estate.settings.senders
        if call.scope == estate.container_id("landing")
    }


def host_calls(estate):
    """The host takes and writes messages, keeps the timers' leases, and loads the code."""
    (account,) = estate.at("module.function_storage.azurerm_storage_account")
    account_id = estate.account_id(account["name"])
    queues = (f"{account_id}/queueServices/default/queues/{q}" for q in queue_names(estate))
    verbs = ("read", "write", "process/action")
    return {
        *(Call(f"{MESSAGES}/{verb}", queue) for queue in queues for verb in verbs),
        *(Call(f"{BLOBS}/{verb}", account_id) for verb in ("read", "write")),
    }


def queue_names(estate):
    return {binding["queueName"] for binding in estate.needs.bindings}


def without(verb):
    return lambda estate: [a for a in estate.at(ROLE)[0]["permissions.actions"] if verb not in a]


def with_also(action):
    return lambda estate: [*estate.at(ROLE)[0]["permissions.actions"], action]


@broken_by(
    edit(FILE, "WEIR_ENV ", "WEIR_ENVIRONMENT "),
    edit(FILE, "merge(local.app_settings, local.mail_settings)", "local.app_settings"),
    lambda estate: estate.needs.settings.add("WEIR_NEW"),
)
def every_setting_that_the_code_reads_is_set(estate):
    assert estate.needs.settings <= app_settings(estate).keys()


@broken_by(
    edit(FILE, "WEIR_ENV        = var.environment", 'WEIR_ENV = "dev"'),
    edit(
        FILE, f"AZURE_CLIENT_ID = {GUARD}", "AZURE_CLIENT_ID = azurerm_user_assigned_identity.job"
    ),
    edit(FILE, f"[{GUARD}.id]", "[]"),
)
def the_code_runs_in_its_own_environment_as_the_guard(estate):
    settings, ((_, app),) = app_settings(estate), estate.source.resources(APP)
    assert settings["WEIR_ENV"] == "${var.environment}"
    assert settings["AZURE_CLIENT_ID"] == f"${{{GUARD}.client_id}}"
    assert app["identity"][0]["identity_ids"] == [f"${{{GUARD}.id}}"]


@broken_by(
    edit(FILE, "WEIR_EVENTS__credential", "WEIR_EVENT__credential"),
    edit(FILE, "module.function_storage.queue_endpoint", "module.lake.queue_endpoint"),
    drop('azurerm_storage_queue.this["landing-events-poison"]'),
    lambda estate: estate.needs.bindings[0].update(connection="OTHER"),
)
def every_trigger_has_its_connection_and_its_queue(estate):
    settings = app_settings(estate)
    for binding in estate.needs.bindings:
        connection = {
            key: settings.get(f"{binding['connection']}__{key}")
            for key in ("queueServiceUri", "credential", "clientId")
        }
        queue = estate.one("azurerm_storage_queue", name=binding["queueName"])
        assert connection == {
            "queueServiceUri": f"${{{queue.source_of('storage_account_id')}.queue_endpoint}}",
            "credential": "managedidentity",
            "clientId": f"${{{GUARD}.client_id}}",
        }


@broken_by(
    edit(FILE, "AzureWebJobsStorage__credential", "AzureWebJobsStorage__login"),
    edit(FILE, "= module.function_storage.name", "= module.lake.name"),
)
def the_host_reaches_its_own_account_as_the_guard(estate):
    settings = app_settings(estate)
    assert settings.get("AzureWebJobsStorage__accountName") == "${module.function_storage.name}"
    assert settings.get("AzureWebJobsStorage__credential") == "managedidentity"
    assert settings.get("AzureWebJobsStorage__clientId") == f"${{{GUARD}.client_id}}"


@broken_by(
    edit(FILE, "@Microsoft.KeyVault(", "hunter2("),
    drop("azurerm_role_assignment.app_reads_secrets"),
    point("azurerm_role_assignment.app_reads_secrets", "principal_id", GUARD),
)
def the_mail_password_is_a_reference_that_the_app_may_resolve(estate):
    assert app_settings(estate)["WEIR_SMTP_PASSWORD"].startswith("@Microsoft.KeyVault(")
    held = [
        (r["role_definition_name"], r.source_of("scope")) for r in estate.roles_of(f"{APP}.this")
    ]
    is_needed = estate.settings.mail and estate.settings.mail.user
    assert held == ([("Key Vault Secrets User", "azurerm_key_vault.this")] if is_needed else [])


@broken_by(
    change(ROLE, "permissions.actions", without("natGateways/delete")),
    change(ROLE, "permissions.actions", without("assignWorkspaceAdmin")),
    change(ROLE, "permissions.actions", without("networkSecurityGroups/join")),
    change("azurerm_role_assignment.guard_tears_down", "scope", lambda estate: estate.lake_id),
    change('azurerm_role_assignment.guard["bill"]', "scope", lambda estate: estate.lake_id),
    change(
        'azurerm_role_assignment.guard["landing"]',
        "role_definition_name",
        "Storage Blob Data Reader",
    ),
    drop('azurerm_role_assignment.guard["lake"]'),
    drop("azurerm_role_assignment.guard_takes_deliveries"),
    drop('azurerm_role_assignment.guard["queues"]'),
    drop('azurerm_role_assignment.guard["host"]'),
    drop("azurerm_role_assignment.pulls_read_secrets"),
    point("azurerm_role_assignment.pulls_read_secrets", "scope", "azurerm_service_plan.this"),
)
def every_call_that_the_functions_make_is_allowed(estate):
    assert not refused(estate, GUARD, code_calls(estate) | host_calls(estate))


@broken_by(
    change(ROLE, "permissions.actions", with_also("Microsoft.Databricks/workspaces/write")),
    change(ROLE, "permissions.actions", with_also("Microsoft.Network/*")),
    change(
        ROLE, "permissions.data_actions", ["Microsoft.KeyVault/vaults/secrets/getSecret/action"]
    ),
)
def the_custom_role_allows_nothing_else(estate):
    (assignment,) = (r for r in estate.roles_of(GUARD) if r.source_of("role_definition_id") == ROLE)
    used = {call.action for call in code_calls(estate) if allows(estate, assignment, call)}
    assert set(actions_of(estate, assignment)) <= used


@broken_by(
    duplicate('azurerm_role_assignment.guard["lake"]', role_definition_name="Contributor"),
    change('azurerm_role_assignment.guard["lake"]', "scope", lambda e: e.container_id("catalog")),
    change('azurerm_role_assignment.guard["lake"]', "scope", lambda estate: estate.lake_id),
    lambda estate: estate.settings.pulls.clear(),
)
def the_guard_has_no_role_that_it_could_do_without(estate):
    calls, roles = code_calls(estate) | host_calls(estate), estate.roles_of(GUARD)
    allowing = [[role for role in roles if allows(estate, role, call)] for call in calls]
    assert [role.address for role in roles if [role] not in allowing] == []
