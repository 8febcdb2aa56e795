"""What stops compute, or calls a person, when the Function app cannot."""

import re

from tests.integration.infra.policy.breaking import broken_by, change, drop, duplicate, edit
from tests.integration.infra.policy.roles import BLOBS, actions_of

ROLE = "azurerm_role_assignment.second_line"
BUDGET = "azurerm_consumption_budget_subscription"
PAGE = 'azurerm_monitor_scheduled_query_rules_alert_v2.this["page"]'


@broken_by(
    change(ROLE, "condition", None),
    change(ROLE, "scope", lambda estate: estate.lake_id),
    duplicate(ROLE, role_definition_name="Storage Blob Data Reader"),
    change("azurerm_role_definition.second_line", "permissions.data_actions", [f"{BLOBS}/*"]),
)
def the_second_line_reaches_only_two_records_and_its_notes(estate):
    roles = estate.roles_of("azurerm_user_assigned_identity.second_line")
    assert [role["scope"] for role in roles] == [estate.container_id("lake")]
    actions, condition = actions_of(estate, roles[0]), roles[0]["condition"] or ""
    assert set(actions) == {f"{BLOBS}/read", f"{BLOBS}/write"}
    assert re.findall(r"blobs/(\w+)'|String\w+ '(.*?)'", condition) == [
        ("read", ""),
        *(("", path) for path in ("guard/second-line/", "guard/heartbeat.json")),
        ("", "state/generation.json"),
        ("write", ""),
        ("", "guard/second-line/"),
    ]


@broken_by(
    edit("stacks/foundation/budget.tf", "== 100", ">= 95"),
    edit("stacks/foundation/alerts.tf", "action_group.this.id", "action_group.second_line.id"),
    edit("stacks/foundation/second_line.tf", "request.budget.callback_url", "request.other.id"),
)
def only_a_spent_budget_calls_the_second_line(estate):
    group = "azurerm_monitor_action_group.second_line"
    resources = dict(estate.source.resources(folder="foundation"))
    assert [name for name, body in resources.items() if group in str(body)] == [f"{BUDGET}.this"]
    assert f"notification.value == 100 ? [{group}.id] : []" in str(resources[f"{BUDGET}.this"])
    assert "azurerm_logic_app_trigger_http_request.budget.callback_url" in str(resources[group])
    assert 100 in [each["threshold"] for each in estate.one(BUDGET)["notification"]]


@broken_by(drop(PAGE), change(PAGE, "severity", 2))
def a_page_is_an_alert_of_the_highest_severity(estate):
    assert [(a["severity"], '== "page"' in a["criteria.query"]) for a in estate.at(PAGE)] == [
        (0, True)
    ]


@broken_by(
    edit("stacks/catalog/limits.tf", "STATEMENT_TIMEOUT", "TIMEOUT"),
    edit("stacks/catalog/variables.tf", "default     = 60", "default     = 2880"),
)
def a_statement_is_cancelled_within_an_hour(estate):
    ((_, config),) = estate.source.resources("databricks_sql_global_config")
    assert "var.statement_timeout_minutes * 60" in config["sql_config_params"].get(
        "STATEMENT_TIMEOUT", ""
    )
    assert dict(estate.source.named("variable"))["statement_timeout_minutes"]["default"] <= 60
