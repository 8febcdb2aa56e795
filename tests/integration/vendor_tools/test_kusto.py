"""Microsoft's Kusto parser reads each query of the alerts and the runbooks."""

import re

import pytest

from tests.integration.vendor_tools.az_commands import commands_in_file
from tests.integration.vendor_tools.environments import ROOT, SCRIPTS, ask, environment

# Application Insights' columns, but for those about users and their devices.
TABLES = {
    "traces": "timestamp: datetime, message: string, severityLevel: int, itemType: string, "
    "customDimensions: dynamic, customMeasurements: dynamic, operation_Name: string, "
    "operation_Id: string, operation_ParentId: string, cloud_RoleName: string, "
    "cloud_RoleInstance: string, appId: string, appName: string, itemId: string, itemCount: int"
}
ALERTS = {file.name: file.read_text() for file in sorted((ROOT / "infra").rglob("*.kql"))}
IN_RUNBOOKS = [
    word.removeprefix("query=")
    for file in sorted((ROOT / "runbooks").glob("*.md"))
    for command in commands_in_file(file)
    for word in command.words
    if word.startswith("query=")
]
MISTAKES = {
    "AppTraces | count": "'AppTraces' does not refer to any known",
    "traces | project Message": "'Message' does not refer to any known",
    "traces | where message > 3": "operator '>' is not defined",
    "traces | where (severityLevel > 1": "Expected: )",
    "traces | summarize count() by parse_json(message).timer": "dynamic",
}


@pytest.fixture(scope="module")
def read():
    queries = [*ALERTS.values(), *IN_RUNBOOKS, *MISTAKES]
    command = "node", SCRIPTS / "parse_kusto.js", environment("kusto") / "node_modules"
    found = ask(*command, given={"tables": TABLES, "queries": queries})
    return dict(zip(queries, found, strict=True))


@pytest.mark.parametrize("name", ALERTS)
def test_an_alerts_query_is_sound_and_gives_the_text_that_is_sent(read, name):
    assert read[ALERTS[name]]["errors"] == []
    assert read[ALERTS[name]]["columns"]["what"] == "string"


def test_no_alert_has_its_query_elsewhere():
    source = "".join(file.read_text() for file in (ROOT / "infra").rglob("*.tf"))
    queries = re.findall(r"(?m)^\s*query\s*=\s*(.*)", source)
    assert queries
    assert all(re.fullmatch(r'file\(".*\.kql"\)', query) for query in queries)


def test_the_runbooks_queries_are_sound(read):
    assert IN_RUNBOOKS
    assert [error for query in IN_RUNBOOKS for error in read[query]["errors"]] == []


@pytest.mark.parametrize(("query", "why"), MISTAKES.items())
def test_a_mistake_is_found(read, query, why):
    assert why in " ".join(read[query]["errors"])
