"""A workspace that the generation record does not name."""

import json
import logging

import pytest

from lakeweir.app import functions
from lakeweir.cloud.monitoring.alerts import send_alerts
from lakeweir.cloud.monitoring.unguarded import SIGHTINGS, is_unguarded
from lakeweir.core.records import drafted
from lakeweir.guard.generation import GENERATION, Generation
from lakeweir.guard.ports import Workspace
from tests.standins.azure import arm

OURS = arm.WORKSPACE.replace("weir-dev", "devstoreaccount1-workspace")
MAILED = "the workspace weir is unguarded (UNGUARDED)"


@pytest.fixture
def tick(guarded, caplog):
    """Of the guard's timer and of the one that mails. Gives what they logged."""
    caplog.set_level(logging.INFO, "lakeweir")

    def tick(**wait):
        guarded.wait(**wait)
        caplog.clear()
        functions.guard(guarded.root, "tick")
        send_alerts(guarded.environment, guarded.routes)
        return [json.loads(r.getMessage()) for r in caplog.records if r.name == "lakeweir"]

    return tick


def unguarded(logged):
    return [line["workspace"] for line in logged if line["event"] == "unguarded"]


@pytest.mark.parametrize(
    ("workspace", "expected"),
    [
        (Workspace(OURS, arm.HOST, is_deleting=False), False),
        (Workspace(OURS.upper(), arm.HOST.upper(), is_deleting=False), False),
        (Workspace(OURS, "", is_deleting=False), False),
        (Workspace(OURS, f"other-{arm.HOST}", is_deleting=False), True),
        (Workspace(f"{OURS}-2", arm.HOST, is_deleting=False), True),
        (Workspace(f"{OURS}-2", arm.HOST, is_deleting=True), False),
    ],
)
def test_the_record_must_give_a_workspaces_id_and_its_address(workspace, expected):
    place = {"job_id": 1, "warehouse_id": "1", "catalog": "books", "lake_url": "abfss://lake"}
    record = Generation(number=1, workspace_id=OURS, workspace_url=f"https://{arm.HOST}/", **place)
    assert is_unguarded(workspace, record) == expected


def test_it_is_logged_on_every_tick_and_mailed_once_after_an_hour(guarded, tick):
    guarded.lake.delete(guarded.lake.stat(GENERATION))
    guarded.arm.add_workspace(OURS)
    assert (unguarded(tick()), unguarded(tick(minutes=55)), guarded.mail()) == ([OURS], [OURS], [])
    assert tick(minutes=5)[-1]["runbook"] == "runbooks/guard-silent.md"
    (message,) = guarded.mailbox.messages
    assert "`weir deploy --no-apply --env dev`" in message.get_content()
    assert guarded.mail() == [MAILED]
    assert (unguarded(tick(hours=9)), guarded.mail()) == ([OURS], [])


def test_a_deployment_that_ends_within_the_hour_is_not_mailed(guarded, tick):
    guarded.arm.add_workspace(OURS, guarded.server.url.removeprefix("http://"))
    assert unguarded(tick()) == [OURS]
    guarded.change_generation(workspace_id=OURS)
    guarded.azure.fail("/workspaces$")
    tick(hours=1)
    assert (unguarded(tick()), guarded.mail()) == ([], [])


def test_a_rebuilt_workspace_is_news_with_an_hour_of_its_own(guarded, tick):
    guarded.change_generation(workspace_id=OURS)
    for host in ("first.example.com", "second.example.com"):
        guarded.arm.add_workspace(OURS, host)
        assert (unguarded(tick()), guarded.mail()) == ([OURS], [])
        assert (unguarded(tick(hours=1)), guarded.mail()) == ([OURS], [MAILED])
    guarded.arm.properties(OURS)["provisioningState"] = "Deleting"
    assert unguarded(tick()) == []


def test_damaged_sightings_are_written_afresh(guarded, tick):
    guarded.arm.add_workspace(OURS)
    with drafted(guarded.lake, SIGHTINGS, b"{") as draft:
        draft.replace()
    tick()
    assert (unguarded(tick(hours=1)), guarded.mail()) == ([OURS], [MAILED])


def test_the_look_comes_after_the_kill_and_its_failure_is_only_logged(guarded, tick):
    guarded.charge(195)
    guarded.compute_api.add_run("one-off")
    guarded.azure.fail("/workspaces$")
    *_, heartbeat, failure = tick()
    assert (heartbeat["event"], guarded.running()) == ("heartbeat", set())
    assert failure["doing"] == "Looking for unguarded workspaces"
