"""Teardown, through the real SDKs."""

import json
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from itertools import count

import pytest

from lakeweir.core.records import replace_record
from lakeweir.guard.enforcement.state import read_teardowns
from lakeweir.guard.generation import GENERATION, read_generation
from lakeweir.guard.storage import Scratch
from lakeweir.pipeline.state.history import CURRENT_STATE, CurrentState
from lakeweir.reconcile.results import Result, Rung
from tests.integration.adapters.store_contract import get, paths, put
from tests.integration.cloud.guarded import Fused
from tests.standins.azure.arm import GATEWAY, LAKE, PUBLIC_IP, SUBNETS, WORKSPACE
from tests.unit.ingest.dock import GOOD
from tests.unit.ingest.interference import Crash, Fuse

IN_ORDER = [WORKSPACE, GATEWAY, PUBLIC_IP]


@pytest.fixture
def paid(guarded):
    guarded.configure(teardown=True)
    return guarded


@pytest.fixture
def trial(paid):
    """With five days to go."""
    paid.arm.set_sku("trial")
    paid.change_generation(trial_ends_at=paid.now + timedelta(days=5))
    return paid


def finish(guarded, teardown=None):
    for _ in range(6):
        guarded.arm.finish()
        guarded.wait(minutes=5)
        (teardown or guarded.guarding.teardown).tick()


def test_a_trial_is_warned_of_twice_and_deleted_a_day_early_in_order(trial):
    total = Result.of(Rung.BRONZE_TO_SILVER, "payment.amount", (322, 322), "GBP")
    replace_record(trial.lake, CURRENT_STATE, CurrentState(run_id="last", ladder=(total,)))
    trial.deliver("payment", "1", GOOD)
    lake = set(paths(trial.lake))
    ticks = [trial.tear(hours=hours) for hours in (23.9, 0.1, 47.9, 0.1, 23.9)]
    assert (ticks, trial.arm.deletes) == ([[], ["warning"], [], ["warning"], []], [])
    assert trial.mail() == [
        f"The trial workspace will be deleted at 2026-06-14 12:00 UTC, within {n} hours"
        for n in (72, 24)
    ]

    assert trial.tear(hours=0.1) == ["teardown"]
    trial.launcher().tick()
    finish(trial)
    assert (trial.arm.deletes, trial.compute_api.runs) == (IN_ORDER, [])
    assert trial.mail() == [
        "The workspace is being deleted: its trial ends at 2026-06-15 12:00 UTC",
        "The teardown is finished",
    ]
    assert all("delegations" in trial.arm.properties(subnet) for subnet in SUBNETS)
    assert lake - set(paths(trial.lake)) == {GENERATION}
    (final_totals,) = paths(trial.lake, "teardowns")
    assert json.loads(get(trial.lake, final_totals))["totals"][0]["actual"] == "322"


def test_a_202_is_not_done_until_a_get_answers_404(trial):
    trial.tear(days=4)
    trial.mail()
    assert [trial.tear(hours=2) for _ in range(3)] == [[], ["warning"], []]
    assert (trial.mail(), trial.arm.deletes) == (["The teardown is slow"], [WORKSPACE])
    trial.arm.finish(failing=True)
    trial.tear(minutes=5)
    assert (trial.arm.deletes, read_generation(trial.lake)) == ([WORKSPACE] * 2, trial.generation)


def test_a_workspace_upgraded_from_trial_to_paid_is_not_deleted(trial):
    trial.arm.set_sku("premium")
    assert [trial.tear(days=days) for days in (3, 1, 30)] == [[], [], []]
    assert trial.arm.deletes == []


def test_an_upgrade_calls_off_a_teardown_that_has_not_got_through(trial):
    trial.tear(days=4)
    trial.arm.finish(failing=True)
    trial.arm.set_sku("premium")
    trial.tear(minutes=5)
    assert (trial.mail()[-1], trial.arm.deletes) == ("The teardown is called off", [WORKSPACE])
    assert trial.environment.why_nothing_may_start(trial.generation) is None


def test_while_the_sku_cannot_be_read_nothing_is_deleted_and_that_is_mailed(trial):
    trial.azure.fail("workspaces", 403, times=99)
    assert [trial.tear(days=4), trial.tear(minutes=30)] == [[], ["warning"]]
    assert (trial.mail(), trial.arm.deletes) == (["The teardown cannot go on"], [])


def test_it_is_off_unless_the_environment_turns_it_on(trial):
    trial.configure(teardown=False)
    trial.charge(500)
    trial.tick()
    assert [trial.tear(days=days) for days in (2, 2, 2)] == [["warning"], ["warning"], []]
    said = trial.dev("teardown", "--yes")
    assert (said.status, "teardown: true" in said.err, trial.arm.deletes) == (2, True, [])


def test_no_estimate_deletes_anything_and_the_bill_does_at_once(paid):
    paid.tick()
    paid.compute_api.add_warehouse("huge", cluster_size="4X-Large")
    paid.charge("199.99")
    paid.tick(minutes=5)
    paid.tick(hours=1)
    assert float(paid.status()["spend"]) >= 199.99
    paid.compute_api.warehouses["huge"].state = "RUNNING"
    paid.compute_api.add_query(paid.compute_api.warehouses["huge"])
    paid.tick(hours=3)
    assert float(paid.status()["spend"]) > 200
    assert (paid.tear(), paid.arm.deletes) == ([], [])
    paid.charge("0.01")
    paid.tick(hours=1)
    assert (paid.tear(), paid.arm.deletes) == (["teardown"], [WORKSPACE])


def test_a_raised_budget_moves_the_teardown_point(paid):
    assert paid.dev("guard", "resume", "--yes", "--budget", "300").status == 0
    for amount, expected in ((250, []), (50, ["teardown"])):
        paid.charge(amount)
        paid.tick(hours=1)
        assert paid.tear() == expected


def test_the_end_of_a_raise_is_announced_and_an_old_one_never_lowers_the_budget(paid):
    paid.dev("guard", "resume", "--yes", "--budget", "250", "--until", "2026-06-14")
    assert "deletes the workspace" in paid.mailbox.messages[0].get_content()
    assert [paid.tick(days=days) for days in (1, 1, 1, 1)] == [[], ["warning"], [], ["warning"]]
    paid.configure(budget={"monthly": 1000})
    paid.charge(251)
    assert (paid.tick(hours=1), paid.tear()) == ([], [])


def test_a_group_that_was_named_by_mistake_deletes_nothing_once_it_is_taken_out(paid):
    paid.configure(resource_groups=["weir-dev", "weir-prod"])
    paid.charge(900, group="weir-prod")
    paid.tick()
    paid.configure(resource_groups="weir-dev")
    assert paid.tear() == []
    paid.tick(minutes=5)
    assert (paid.status()["billed"], paid.tear()) == ("0.00", [])


def test_turning_it_off_calls_off_a_persons_teardown_that_has_not_got_through(paid):
    paid.dev("teardown", "--yes", "--no-wait")
    paid.arm.finish(failing=True)
    paid.configure(teardown=False)
    paid.tear(minutes=5)
    assert (paid.mail()[-1], paid.arm.deletes) == ("The teardown is called off", [WORKSPACE])


@pytest.mark.parametrize("cause", ["trial", "budget"])
def test_a_rebuild_is_not_torn_down_again(trial, cause):
    trial.charge(250 if cause == "budget" else 0)
    trial.tick()
    trial.tear(days=4 if cause == "trial" else 0)
    finish(trial)
    trial.tick()
    trial.arm.build("trial")
    trial.change_generation(number=2, trial_ends_at=trial.now + timedelta(days=14))
    trial.tick(hours=1)
    assert (trial.tear(), trial.arm.deletes) == ([], IN_ORDER)


def test_a_workspace_built_half_way_through_is_left_alone(trial):
    trial.tear(days=4)
    trial.arm.finish()
    trial.tear(minutes=5)
    trial.arm.build("trial")
    finish(trial)
    assert trial.arm.deletes == [WORKSPACE]


def test_only_what_the_generation_lists_is_deleted(trial):
    trial.change_generation(nat_gateway_id=None, public_ip_id=None)
    trial.tear(days=4)
    finish(trial)
    assert (trial.arm.deletes, read_generation(trial.lake)) == ([WORKSPACE], None)
    assert [r.method for r in trial.azure.requests if r.method != "GET"] == ["DELETE"]


@pytest.mark.parametrize("slip", [LAKE, f"{GATEWAY}/../../../Microsoft.Storage/storageAccounts/a"])
def test_a_generation_that_names_the_lake_is_refused_whole(trial, slip):
    put(
        trial.lake, GENERATION, get(trial.lake, GENERATION).replace(GATEWAY.encode(), slip.encode())
    )
    said = trial.dev("teardown", "--yes")
    assert (said.status, "nat_gateway_id" in said.err, trial.arm.deletes) == (3, True, [])


def test_endpoints_go_before_the_workspace(paid):
    services = paid.compute_api.services
    services.add_serving("churn", environment_vars={"TOKEN": "in plain text"})
    services.add_serving("stopped").state = "STOPPED"
    services.add_search("empty")
    assert "serving endpoint churn" in paid.dev("teardown", "--dry-run").out
    paid.server.fail("serving-endpoints/churn", 500, times=2)
    assert paid.dev("teardown", "--yes", "--no-wait").status == 0
    assert (len(services.by_name()), paid.arm.deletes) == (3, [])
    paid.server.recover()
    finish(paid)
    assert (services.by_name(), paid.arm.deletes, len(paid.mail())) == ({}, IN_ORDER, 2)


def test_an_endpoint_that_stays_holds_it_up_for_half_an_hour_and_then_pages(paid):
    paid.compute_api.services.add_search("manuals", indexes=1)
    paid.compute_api.services.add_search("empty")
    paid.dev("teardown", "--yes", "--no-wait")
    assert (paid.tear(minutes=29), paid.arm.deletes) == ([], [])
    assert (paid.tear(minutes=1), paid.arm.deletes) == (["page"], [WORKSPACE])
    said = paid.mailbox.messages[-1].get_content()
    assert "still there: vector search endpoint manuals." in said


def test_a_person_sees_what_would_go_and_then_waits_for_it(paid):
    assert paid.dev("teardown", "--dry-run", "--json").json["resources"] == IN_ORDER
    assert (paid.dev("teardown").status, paid.arm.deletes) == (2, [])
    assert not paid.dev("teardown", "--yes", "--no-wait", "--json").json["finished"]
    answer = paid.azure.answer
    paid.azure.answer = lambda request: (paid.arm.finish(), answer(request))[1]
    assert paid.dev("teardown", "--yes", "--json").json["finished"]
    assert paid.arm.deletes == IN_ORDER
    assert "dev has no workspace" in paid.dev("teardown", "--yes").err


def test_a_crash_after_any_step_is_finished_by_the_next_ticks(trial):
    trial.wait(days=4)
    for steps in count():
        real, fuse, told = trial.guarding.teardown, Fuse(steps), []
        whole = replace(real, memory=Scratch(real.memory), post=trial.post_to(told.append))
        trial.arm.build("trial")
        trial.arm.deletes.clear()
        fused = {"memory": Fused(whole.memory, fuse), "resources": Fused(whole.resources, fuse)}
        with suppress(Crash):
            finish(trial, replace(whole, **fused))
            break
        finish(trial, whole)
        assert (trial.arm.deletes, read_teardowns(whole.memory).order) == (IN_ORDER, None)
        assert whole.memory.read(GENERATION, None) is None
        assert (told[0].kind, told[-1].subject) == ("teardown", "the teardown is finished")
    assert steps > 10
