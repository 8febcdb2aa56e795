"""The kill switch, through the real SDKs."""

from contextlib import suppress
from dataclasses import replace
from itertools import count

import pytest

from lakeweir.app import functions
from lakeweir.cloud.runs.launches import read_launches
from lakeweir.guard.enforcement.state import read_switch
from lakeweir.guard.storage import Scratch
from tests.integration.cloud.guarded import Fused
from tests.standins.databricks.compute_api import ADMIN
from tests.standins.databricks.jobs import JOB
from tests.unit.ingest.dock import GOOD
from tests.unit.ingest.interference import Crash, Fuse

ADA = "ada@example.com"


@pytest.fixture
def busy(guarded):
    guarded.start_everything()
    return guarded


def kill(guarded):
    said = guarded.dev("guard", "kill", "--yes", "--by", "ada")
    assert said.status == 0, said
    guarded.mail()


def resume(guarded, *options):
    return guarded.dev("guard", "resume", "--yes", "--by", "ada", *options)


def test_the_estimate_alone_stops_everything_and_the_mail_lists_what_it_could_not(busy):
    busy.compute_api.services.add_search("manuals", indexes=1)
    busy.tick()
    assert busy.tick(hours=12)[0] == "alert"
    busy.mail()
    assert busy.tick(hours=1)[0] == "kill"
    assert (busy.running(), busy.status()["billed"]) == ({"manuals"}, "0.00")
    message = busy.mailbox.messages[0]
    assert "Compute is stopped: the month is committed to" in message["Subject"]
    assert "the guard cannot: vector search endpoint manuals" in message.get_content()
    assert "`weir guard resume --env dev`" in message.get_content()


def test_mail_that_fails_delays_no_kill_and_is_sent_later(busy):
    busy.mailbox.is_full = True
    busy.charge(191)
    assert (busy.tick(), busy.running()) == (["kill", *["alert"] * 4], set())
    busy.mailbox.is_full = False
    assert [len(busy.tick(minutes=5) + busy.mail()) for _ in range(2)] == [5, 0]


def test_resume_restores_exactly_what_the_kill_changed(busy):
    before = busy.configuration()
    kill(busy)
    assert busy.configuration() != before
    assert busy.dev("guard", "resume", "--dry-run").status == 0
    assert busy.status()["latch"]["reason"] == "ada asked for it"
    assert resume(busy).status == 0
    assert (busy.configuration(), busy.running()) == (before, {"warm"})
    assert busy.mail() == ["Resumed: ada resumed"]
    assert not read_switch(busy.guarding.guard.memory).doubted


def test_what_a_stalled_kill_blocks_after_a_resume_is_put_back_by_the_next_tick(busy, monkeypatch):
    before, guard = busy.configuration(), busy.guarding.guard
    compute_api = guard.compute_api_of(busy.generation)

    def stall_once(_, *change):
        monkeypatch.setattr(type(compute_api), "change", real)
        assert resume(busy).status == 0
        compute_api.change(*change)
        raise Crash

    real = type(compute_api).change
    monkeypatch.setattr(type(compute_api), "change", stall_once)
    with pytest.raises(Crash):
        guard.kill("a test")
    assert busy.configuration() != before
    busy.tick()
    assert (busy.configuration(), busy.status()["latch"]) == (before, None)
    assert read_switch(guard.memory).doubted
    busy.tick(hours=25)
    assert not read_switch(guard.memory).doubted


def test_what_people_change_under_the_latch_is_held_and_then_kept(busy):
    kill(busy)
    nightly = next(
        job for job in busy.compute_api.jobs.values() if job.settings["name"] == "nightly"
    )
    nightly.settings["schedule"]["quartz_cron_expression"] = "0 0 5 * * ?"
    bi = busy.compute_api.warehouses["bi"]
    bi.grants.add(("user", ADA, "CAN_USE"))
    late = busy.compute_api.add_job("late", max_concurrent_runs=2)
    busy.tick(minutes=5)
    assert (bi.connect(ADA), late.settings["max_concurrent_runs"]) == (False, 0)
    resume(busy)
    assert list(nightly.settings["schedule"].values()) == [
        "0 0 5 * * ?",
        "Europe/London",
        "UNPAUSED",
    ]
    assert {("user", ADA, "CAN_USE"), ("group", "users", "CAN_USE")} <= bi.grants
    assert late.settings["max_concurrent_runs"] == 2


def test_a_client_is_refused(busy):
    kill(busy)
    assert not busy.compute_api.warehouses["bi"].connect(ADA)
    assert not busy.compute_api.clusters["shared"].connect(ADA)


def test_a_restarted_cluster_is_stopped_and_pages(busy):
    kill(busy)
    assert busy.compute_api.clusters["shared"].connect(ADMIN)
    assert (busy.tick(minutes=5), busy.running()) == (["page"], set())


def test_one_failure_spares_no_other_and_is_read_back_and_reported(busy):
    busy.server.fail("clusters/delete|jobs/list", 403, times=999)
    said = busy.dev("guard", "kill", "--yes")
    assert (said.status, busy.running()) == (3, {"shared"})
    assert "cluster shared is still running" in said.out
    assert "No job could be listed" in busy.mailbox.messages[0].get_content()
    assert [busy.tick(minutes=5) for _ in range(3)] == [["page", "page"], ["page"], []]
    busy.server.fail("runs/cancel", 403, times=999)
    busy.compute_api.add_run("another")
    assert busy.tick(minutes=5) == ["page"]
    busy.server.recover()
    busy.tick(minutes=5)
    assert (busy.running(), busy.status()["trouble"]) == (set(), [])


def test_a_grant_that_cannot_be_restored_holds_up_nothing(busy):
    kill(busy)
    busy.compute_api.former_users.add(ADA)
    assert resume(busy).status == 3
    assert "Restore cluster shared by hand" in busy.mail()
    assert (busy.tick(minutes=5), busy.job.settings["max_concurrent_runs"]) == ([], 1)
    assert (busy.status()["changed_by_kill"], busy.status()["trouble"]) == ([], [])


def test_under_the_latch_deliveries_are_kept_and_the_backlog_loads_after_resume(guarded):
    guarded.configure(batch={"rows": 1})
    guarded.deliver("payment", "1", GOOD)
    guarded.launcher().tick()
    kill(guarded)
    guarded.deliver("payment", "2", GOOD)
    functions.launch(guarded.root, "invocation")
    assert [run.ending["code"] for run in guarded.compute_api.runs] == ["USER_CANCELED"]
    assert (len(guarded.bronze("id")), read_launches(guarded.lake).failures) == (4, 0)
    assert (guarded.causes(), guarded.mail()) == (["STOPPED_BY_GUARD"], [])
    for command in (["run", "--yes"], ["sql", "select 1"]):
        said = guarded.dev(*command)
        assert (said.status, "`weir guard resume --env dev`" in said.err) == (2, True)

    resume(guarded)
    guarded.launcher().tick()
    assert [(run.job_id, run.state) for run in guarded.compute_api.runs[1:]] == [(JOB, "RUNNING")]


def test_the_latch_holds_into_the_next_month_with_a_reminder_and_no_second_kill(busy):
    busy.charge(195)
    busy.tick()
    busy.mail()
    assert [busy.tick(days=days) for days in (1, 20, 1)] == [[], ["warning"], []]
    assert busy.mail() == ["The kill switch still holds, and July has a new budget"]
    assert (resume(busy).status, busy.tick(minutes=5)) == (0, [])


def test_a_raised_budget_moves_the_kill_point_for_as_long_as_it_was_given(guarded):
    guarded.charge(195)
    guarded.tick()
    said = resume(guarded)
    assert (said.status, "--budget N" in said.err) == (2, True)
    assert resume(guarded, "--budget", "300", "--until", "2026-06-11").status == 0
    assert (guarded.tick(days=1), guarded.status()["kill_at"]) == (["warning"], "290")
    assert guarded.tick(days=1) == ["kill"]


@pytest.mark.parametrize(
    "options",
    [
        ["--budget", "50"],
        ["--budget", "1,000"],
        ["--budget", "nan"],
        ["--until", "2026-06-30"],
        ["--budget", "300", "--until", "2026-06-09"],
        ["--budget", "300", "--until", "01/07/2026"],
    ],
)
def test_a_raise_that_makes_no_sense_is_refused_by_its_option(guarded, options):
    said = resume(guarded, *options)
    assert (said.status, said.err.startswith(options[-2])) == (2, True)


def test_a_dry_run_and_a_script_without_yes_change_nothing(busy):
    busy.charge(195)
    before = busy.configuration(), busy.running(), list(busy.lake.list())
    assert busy.dev("guard", "tick", "--dry-run", "--json").json["actions"][0]["kind"] == "kill"
    assert "Not done: Compute is stopped" in busy.dev("guard", "kill", "--dry-run").out
    assert busy.dev("guard", "kill").status == 2
    assert (busy.configuration(), busy.running(), list(busy.lake.list())) == before
    assert busy.mail() == []


def test_a_crash_after_any_step_of_a_kill_or_a_resume_is_finished_by_the_next_tick(busy):
    before, told, real = busy.configuration(), [], busy.guarding.guard
    real.tick()

    def crash(guard, steps, act):
        fuse, compute_api = Fuse(steps), real.compute_api_of(busy.generation)
        with suppress(Crash):
            act(
                replace(
                    guard,
                    memory=Fused(guard.memory, fuse),
                    compute_api_of=lambda _: Fused(compute_api, fuse),
                )
            )
            return False
        guard.tick()
        return True

    for steps in count():
        guard = replace(real, memory=Scratch(real.memory), post=busy.post_to(told.append))
        told.clear()
        busy.compute_api.add_run("one-off")
        busy.compute_api.warehouses["bi"].connect(ADA)
        crashed = crash(guard, steps, lambda guard: guard.kill("a test"))
        assert (busy.running(), busy.compute_api.warehouses["bi"].connect(ADA)) == (set(), False)
        assert all(
            job.settings["max_concurrent_runs"] == 0 for job in busy.compute_api.jobs.values()
        )
        crashed |= crash(guard, steps, lambda guard: guard.resume("a test", None))
        assert busy.configuration() == before
        assert read_switch(guard.memory).originals == {}
        assert {action.kind for action in told} == {"kill", "resume"}
        if not crashed:
            break
    assert steps > 15


def test_a_page_is_logged_for_azure_monitor_even_from_behind_mail_that_fails(busy, caplog):
    busy.mailbox.is_full = True
    busy.server.fail("/stop$", 403, times=1000)
    busy.charge(191)
    for _ in range(3):
        functions.guard(busy.root, "invocation")
        busy.wait(minutes=5)
    assert '"event": "guard", "kind": "page"' in caplog.text
