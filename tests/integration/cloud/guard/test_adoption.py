"""The guard finds a workspace that no deployment has recorded, and needs no job to guard it."""

from contextlib import closing
from datetime import UTC, datetime

import pytest

from lakeweir.app import functions
from lakeweir.cloud.monitoring.alerts import send_alerts
from lakeweir.guard.generation import GENERATION, read_generation
from tests.integration.cloud.unrecorded import GATEWAY, MANAGED, PUBLIC_IP, WORKSPACE, Unrecorded
from tests.unit.ingest.dock import GOOD


@pytest.fixture
def new(guarded, services, monkeypatch):
    monkeypatch.setenv("WEIR_SECOND_LINE_CLIENT_ID", "the-second-line")
    guarded.lake.delete(guarded.lake.stat(GENERATION))
    with closing(Unrecorded(guarded, services.certificate)) as new:
        new.build()
        yield new


def timer(cloud):
    cloud.wait(minutes=5)
    functions.guard(cloud.root, "timer")
    return read_generation(cloud.lake)


def test_it_is_recorded_and_entered_and_then_stopped_at_the_kill_point(guarded, new):
    starter = new.compute_api.add_warehouse("Starter Warehouse", warehouse_id="starter")
    found = timer(guarded)
    assert (found.number, found.has_job, found.managed_resource_group_id) == (1, False, MANAGED)
    assert (found.workspace_url, new.admins) == (new.server.url, {"the-second-line"})
    guarded.charge(195)
    guarded.wait(hours=1)
    assert (timer(guarded), starter.is_running) == (found, False)


def test_it_is_torn_down_before_its_trial_ends(guarded, new):
    guarded.configure(teardown=True)
    assert timer(guarded).trial_ends_at == datetime(2026, 6, 15, 9, 30, 0, 123456, UTC)
    guarded.wait(days=4)
    for _ in range(4):
        guarded.tear(minutes=5)
        assert timer(guarded) is None or guarded.arm.deletes
        guarded.arm.finish()
    assert (guarded.arm.deletes, timer(guarded)) == ([WORKSPACE, GATEWAY, PUBLIC_IP], None)


def test_a_workspace_that_keeps_the_guard_out_is_still_recorded_and_tried_again(guarded, new):
    new.server.fail("", 403, times=99)
    assert (timer(guarded).workspace_id, new.admins) == (WORKSPACE, set())
    new.server.recover()
    timer(guarded)
    assert new.admins == {"the-second-line"}


def test_one_that_replaces_another_is_the_next_generation(guarded, new):
    guarded.change_generation(workspace_id=WORKSPACE)
    found = timer(guarded)
    assert (found.number, found.has_job, bool(found.replaces)) == (2, False, True)


@pytest.mark.parametrize("change", [{"workspaceUrl": ""}, {"provisioningState": "Deleting"}])
def test_one_that_is_not_there_yet_or_is_going_is_left_alone(guarded, new, change):
    guarded.arm.properties(WORKSPACE).update(change)
    assert (timer(guarded), new.server.requests) == (None, [])


def test_the_record_of_another_workspace_is_kept(guarded, new):
    guarded.change_generation()
    assert (timer(guarded), new.server.requests) == (guarded.generation, [])


def test_nothing_is_launched_and_only_a_deployment_that_stays_unfinished_is_mailed(guarded, new):
    def mail():
        functions.launch(guarded.root, "launch")
        send_alerts(guarded.environment, guarded.routes)
        return [subject for subject in guarded.mail() if "nothing loads" in subject]

    timer(guarded)
    guarded.deliver("payment", "1", GOOD)
    assert (mail(), guarded.causes()) == ([], ["DEPLOYING"])
    guarded.wait(hours=1)
    assert (len(mail()), "NO_JOB" in guarded.causes()) == (1, True)
    assert new.server.calls("run-now") == []


@pytest.mark.parametrize(
    "command",
    [("run", "--yes"), ("sql", "select 1"), ("smoke", "--yes"), ("status",), ("guard", "status")],
)
def test_a_command_says_that_there_is_no_job_yet(guarded, new, command):
    timer(guarded)
    said = guarded.dev(*command)
    assert "`weir deploy --env dev` finishes it" in " ".join((said.out + said.err).split())
