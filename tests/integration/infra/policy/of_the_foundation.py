"""What is permanent: storage, the vault, events, the app, logs, alerts and the budget."""

import re
from math import ceil

from lakeweir.project.settings.senders import sender_container
from tests.integration.infra.azure import EVERY_CHOICE
from tests.integration.infra.policy.breaking import (
    broken_by,
    change,
    drop,
    duplicate,
    point,
    remove,
)
from tests.integration.infra.policy.roles import BLOBS, MESSAGES, Call, refused

ACCOUNT, LAKE = "azurerm_storage_account", "module.lake.azurerm_storage_account"
EVENTS = "azurerm_eventgrid_system_topic_event_subscription"
APP, BUDGET = "azurerm_function_app_flex_consumption", "azurerm_consumption_budget_subscription"
ALERT = "azurerm_monitor_scheduled_query_rules_alert_v2"
SENDERS = "azurerm_role_assignment.senders"


@broken_by(
    change(LAKE, "shared_access_key_enabled", True),
    change("module.state.azurerm_storage_account", "allow_nested_items_to_be_public", True),
    change(LAKE, "local_user_enabled", True),
    change(LAKE, "https_traffic_only_enabled", False),
    change("module.lake.azurerm_storage_container", "container_access_type", "blob"),
)
def no_account_takes_a_key_or_an_anonymous_caller(estate):
    ways_in = ("shared_access_key_enabled", "allow_nested_items_to_be_public", "local_user_enabled")
    for account in estate.all(ACCOUNT):
        assert [account[way] for way in ways_in] == [False] * 3, account.address
        assert (account["https_traffic_only_enabled"], account["min_tls_version"]) == (
            True,
            "TLS1_2",
        )
    access = {each["container_access_type"] for each in estate.all("azurerm_storage_container")}
    assert access == {"private"}


@broken_by(
    change(LAKE, "is_hns_enabled", False),
    change(LAKE, "blob_properties.delete_retention_policy", []),
    change(LAKE, "blob_properties.container_delete_retention_policy.days", 1),
)
def the_lake_is_adls_gen2_with_a_week_of_soft_delete(estate):
    lake = estate.one(ACCOUNT, name=estate.settings.names.storage)
    assert lake["is_hns_enabled"]
    for policy in ("delete_retention_policy", "container_delete_retention_policy"):
        assert (lake[f"blob_properties.{policy}.days"] or 0) >= 7


@broken_by(
    drop("azurerm_management_lock"),
    change("azurerm_management_lock", "lock_level", "ReadOnly"),
    duplicate("azurerm_management_lock", scope="the workspace's group"),
)
def the_lake_and_nothing_else_is_locked(estate):
    lock = estate.one("azurerm_management_lock")
    assert (lock["scope"], lock["lock_level"]) == (estate.lake_id, "CanNotDelete")


@broken_by(
    change(SENDERS, "scope", lambda estate: estate.lake_id),
    change(SENDERS, "scope", lambda estate: estate.container_id("landing")),
    change(SENDERS, "scope", lambda estate: estate.container_id("landing-acme")),
    change(SENDERS, "role_definition_name", "Storage Blob Data Owner"),
    duplicate(SENDERS, scope="the lake's group"),
    drop(SENDERS),
    drop('module.lake.azurerm_storage_container.this["landing-acme"]'),
)
def each_sender_reaches_its_own_container_and_nothing_else(estate):
    for name, sender in estate.settings.senders.items():
        container = sender_container(name)
        estate.one("azurerm_storage_container", name=container)
        for identity in sender.identity:
            role = estate.one("azurerm_role_assignment", principal_id=identity)
            assert role["role_definition_name"] == "Storage Blob Data Contributor"
            assert role["scope"] == estate.container_id(container)


@broken_by(
    change(
        "azurerm_role_assignment.export_readers",
        "scope",
        lambda estate: estate.container_id("lake"),
    ),
)
def readers_reach_only_exports(estate):
    for each in estate.at("azurerm_role_assignment.export_readers"):
        assert each["role_definition_name"] == "Storage Blob Data Reader"
        assert each["scope"] == estate.container_id("export")


@broken_by(
    drop("azurerm_role_assignment.connector"),
    point(
        "azurerm_role_assignment.connector", "principal_id", "azurerm_user_assigned_identity.job"
    ),
)
def the_job_reaches_the_lake_only_through_the_connector(estate):
    containers = map(estate.container_id, ("landing", "lake", "export", "catalog"))
    calls = [Call(f"{BLOBS}/write", container) for container in containers]
    assert estate.at("azurerm_user_assigned_identity.job")
    assert not estate.roles_of("azurerm_user_assigned_identity.job")
    assert not refused(estate, "azurerm_databricks_access_connector.this", calls)


@broken_by(
    change("azurerm_key_vault", "rbac_authorization_enabled", False),
    change("azurerm_key_vault", "purge_protection_enabled", False),
)
def the_vault_goes_by_roles_and_cannot_be_purged(estate):
    vault = estate.one("azurerm_key_vault")
    assert (vault["rbac_authorization_enabled"], vault["purge_protection_enabled"]) == (True, True)


@broken_by(
    change("azurerm_eventgrid_system_topic", "source_resource_id", "another account"),
    change(EVENTS, "subject_filter.subject_begins_with", "/blobServices/default/containers/"),
    change(EVENTS, "included_event_types", ["Microsoft.Storage.BlobCreated"]),
    change(EVENTS, "storage_queue_endpoint.queue_name", "landing-events-poison"),
    drop('azurerm_role_assignment.events["queue"]'),
)
def what_lands_reaches_the_queue_that_the_app_reads(estate):
    topic, events = estate.one("azurerm_eventgrid_system_topic"), estate.one(EVENTS)
    (written,) = (each for each in estate.needs.bindings if each["direction"] == "OUT")
    send = Call(f"{MESSAGES}/add/action", events["storage_queue_endpoint.storage_account_id"])
    assert topic["source_resource_id"] == estate.lake_id
    containers = {each["name"] for each in estate.at("module.lake.azurerm_storage_container")}
    prefix = events["subject_filter.subject_begins_with"]
    heard = {
        c for c in containers if f"/blobServices/default/containers/{c}/blobs/".startswith(prefix)
    }
    assert heard == {"landing", *map(sender_container, estate.settings.senders)}
    assert {kind.rpartition(".")[2] for kind in events["included_event_types"]} == {
        "BlobCreated",
        "BlobRenamed",
    }
    assert events["storage_queue_endpoint.queue_name"] == written["queueName"]
    assert not refused(estate, topic.address, [send])


@broken_by(
    change(EVENTS, "storage_blob_dead_letter_destination", []),
    change(EVENTS, "dead_letter_identity", []),
    drop('azurerm_role_assignment.events["dead_letters"]'),
)
def an_event_that_cannot_be_delivered_is_kept(estate):
    events, place = estate.one(EVENTS), "storage_blob_dead_letter_destination"
    keep = Call(f"{BLOBS}/write", events[f"{place}.storage_account_id"])
    assert estate.all(
        "azurerm_storage_container", name=events[f"{place}.storage_blob_container_name"]
    )
    assert events["dead_letter_identity.type"] == "SystemAssigned"
    assert not refused(estate, estate.one("azurerm_eventgrid_system_topic").address, [keep])


@broken_by(
    change("azurerm_service_plan", "sku_name", "EP1"),
    change(APP, "always_ready", [{"name": "function:guard", "instance_count": 1}]),
    change(APP, "https_only", False),
    change(APP, "storage_authentication_type", "StorageAccountConnectionString"),
    change(APP, "webdeploy_publish_basic_authentication_enabled", True),
)
def the_app_is_flex_consumption_with_nothing_idle_and_no_password(estate):
    app = estate.one(APP)
    assert (estate.one("azurerm_service_plan")["sku_name"], app["always_ready"]) == ("FC1", [])
    assert app["https_only"]
    assert app["storage_authentication_type"] == "UserAssignedIdentity"
    assert app["webdeploy_publish_basic_authentication_enabled"] is False


@broken_by(
    change("azurerm_log_analytics_workspace", "daily_quota_gb", -1),
    change("azurerm_application_insights", "daily_data_cap_in_gb", 100),
)
def logs_are_capped(estate):
    assert 0 < estate.one("azurerm_log_analytics_workspace")["daily_quota_gb"] <= 1
    assert 0 < estate.one("azurerm_application_insights")["daily_data_cap_in_gb"] <= 1


@broken_by(
    drop(f'{ALERT}.this["guard-silent"]'),
    drop(f'{ALERT}.this["poison-queue"]'),
    change(f'{ALERT}.this["unguarded"]', "enabled", False),
)
def alerts_watch_the_heartbeat_the_poison_queue_and_unguarded_workspaces(estate):
    queries = " ".join(alert["criteria.query"] for alert in estate.all(ALERT, enabled=True))
    watched = set(re.findall(r'line\.event\) == "(\w+)"', queries))
    assert {"heartbeat", "poison", "unguarded"} <= watched


@broken_by(
    change("azurerm_monitor_action_group.this", "email_receiver", []),
    lambda estate: estate.all(ALERT)[0].expressions.pop("action"),
)
def every_alert_goes_to_the_recipients(estate):
    (group,) = estate.at("azurerm_monitor_action_group.this")
    told = tuple(receiver["email_address"] for receiver in group["email_receiver"])
    assert told == estate.settings.recipients
    assert all(group.address in str(alert.expressions.get("action")) for alert in estate.all(ALERT))


@broken_by(
    change(ALERT, "description", "Something is wrong."),
    remove("runbooks/poison-queue.md"),
    remove("runbooks/budget-alert.md"),
)
def every_alert_names_a_runbook_that_exists(estate):
    """A budget has no description, so its name ends in the runbook's."""
    for alert in estate.all(ALERT):
        named = set(re.findall(r"runbooks/[\w-]+\.md", alert["description"]))
        assert named, alert.address
        assert named <= estate.source.files.keys()
    name = estate.one(BUDGET)["name"].removeprefix(f"{estate.settings.names.storage}-")
    assert f"runbooks/{name}.md" in estate.source.files


@broken_by(
    change(BUDGET, "amount", 200),
    change(BUDGET, "notification.threshold", 99),
    change(BUDGET, "notification.contact_emails", []),
    change(BUDGET, "filter", []),
)
def the_azure_budget_is_the_guards_and_counts_this_environment(estate):
    backstop, budget = estate.one(BUDGET), estate.project.budget_of(estate.name)
    notices = backstop["notification"]
    rate = EVERY_CHOICE["foundation"]["exchange_rate"] if estate.name == "prod" else 1
    amount = ceil(float(budget.monthly) * float(rate))
    assert (backstop["amount"], backstop["time_grain"]) == (amount, "Monthly")
    assert sorted(each["threshold"] for each in notices) == [
        100 * alert // budget.monthly for alert in budget.alerts
    ]
    assert {tuple(each["contact_emails"]) for each in notices} == {estate.settings.recipients}
    counted = backstop["filter.tag.name"], backstop["filter.tag.values"]
    assert counted == ("lake", [estate.settings.names.storage])
