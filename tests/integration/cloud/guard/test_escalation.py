"""What the kill switch does where a stop is not enough, through the real SDKs."""

import json
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from itertools import count
from types import SimpleNamespace

import pytest

from lakeweir.core.errors import ServiceError
from lakeweir.core.ports import ChangedError
from lakeweir.guard.enforcement.heartbeat import HEARTBEAT, Heartbeat
from lakeweir.guard.enforcement.kill_switch import Enforcer
from lakeweir.guard.enforcement.state import SWITCH, read_switch
from lakeweir.guard.generation import GENERATION, Generation, read_generation
from lakeweir.guard.storage import InLake, Scratch
from tests.integration.adapters.store_contract import get, put
from tests.integration.cloud.guard.test_kill import ADA, kill, resume
from tests.integration.cloud.guarded import Fused
from tests.integration.cloud.harness import WAREHOUSE
from tests.standins.databricks.compute_api import ADMIN, GUARD, OWNER, USERS
from tests.standins.databricks.compute_api_rights import ACCESS
from tests.unit.ingest.dock import GOOD
from tests.unit.ingest.interference import Crash, Fuse

MANAGER = ("user", ADA, "CAN_MANAGE")
PROVISIONED = {"max_provisioned_throughput": 100}


def restart(guarded, warehouse_id=WAREHOUSE):
    assert guarded.compute_api.warehouses[warehouse_id].connect(ADMIN)
    guarded.wait(minutes=5)


def test_a_restarted_warehouse_is_deleted_and_made_again_and_the_job_follows(guarded):
    guarded.configure(batch={"rows": 1})
    guarded.warehouse.settings["tags"] = {"custom_tags": [{"key": "team", "value": "private"}]}
    before = guarded.configuration()
    kill(guarded)
    restart(guarded)
    said = guarded.dev("guard", "tick", "--dry-run").out
    assert "It would delete warehouse lakeweir" in said
    assert guarded.running() == {WAREHOUSE}
    assert (guarded.dev("guard", "tick").status, guarded.compute_api.warehouses) == (0, {})
    assert guarded.mail() == [
        "Warehouse lakeweir was restarted under the kill switch, and is deleted"
    ]
    assert "Deleted until the resume: warehouse lakeweir" in guarded.dev("guard", "status").out
    status = guarded.status()
    assert status["deleted_by_kill"] == [{"kind": "warehouse", "id": WAREHOUSE, "name": "lakeweir"}]
    said = resume(guarded, "--dry-run").out
    assert "It would make warehouse lakeweir again" in said
    assert "private" not in said + json.dumps(status)

    guarded.deliver("payment", "1", GOOD)
    said = resume(guarded)
    (new,) = guarded.compute_api.warehouses
    assert (said.status, f"with the id {new}" in said.out, new != WAREHOUSE) == (0, True, True)
    assert (guarded.configuration(), guarded.running()) == (before, set())
    assert read_generation(guarded.lake).warehouse_id == new
    guarded.launcher().tick()
    assert (len(guarded.compute_api.runs), guarded.status()["deleted_by_kill"]) == (1, [])


def test_nothing_starts_until_the_warehouse_is_back(guarded):
    guarded.configure(batch={"rows": 1})
    kill(guarded)
    restart(guarded)
    guarded.tick()
    guarded.deliver("payment", "1", GOOD)
    guarded.server.fail("sql/warehouses$", 500, times=99)
    assert resume(guarded).status == 3
    guarded.launcher().tick()
    assert "Not made again yet: warehouse lakeweir" in guarded.dev("guard", "status").out
    assert guarded.compute_api.runs == []
    guarded.server.recover()
    guarded.tick(minutes=5)
    guarded.launcher().tick()
    assert (len(guarded.compute_api.warehouses), len(guarded.compute_api.runs)) == (1, 1)


def test_a_crash_at_any_step_of_that_loses_nothing_and_makes_no_second_one(guarded):
    guarded.compute_api.services.add_serving("llama", grants=[MANAGER], **PROVISIONED)
    before, real = guarded.configuration(), guarded.guarding.guard
    real.tick()
    guard = replace(real, memory=Scratch(real.memory), post=guarded.post_to(lambda _: None))

    def crash(steps, act):
        fuse, compute_api = Fuse(steps), real.compute_api_of(guarded.generation)
        fused = {
            "memory": Fused(guard.memory, fuse),
            "compute_api_of": lambda _: Fused(compute_api, fuse),
        }
        with suppress(Crash):
            act(replace(guard, **fused))
            return False
        return True

    for steps in count():
        (old,) = guarded.compute_api.warehouses
        guard.kill("a test")
        restart(guarded, old)
        crashed = crash(steps, lambda guard: guard.tick())
        if old in guarded.compute_api.warehouses:
            restart(guarded, old)
        guard.tick()
        assert (guarded.compute_api.warehouses, guarded.running()) == ({}, set())
        crashed |= crash(steps, lambda guard: guard.resume("a test", None))
        guard.tick()
        (new,) = guarded.compute_api.warehouses
        assert (guarded.configuration(), guarded.running()) == (before, {"llama"})
        assert guard.memory.read(GENERATION, Generation).warehouse_id == new
        switch = read_switch(guard.memory)
        assert (switch.deleted, switch.originals, switch.trouble) == ({}, {}, ())
        if not crashed:
            break
    assert steps > 6


def test_apps_lakebase_and_served_models_stop_and_come_back(guarded):
    services = guarded.compute_api.services
    services.add_app("board", grants=[MANAGER])
    services.add_app("off", state="STOPPED")
    services.add_instance("orders")
    services.add_project("carts")
    services.add_serving("churn", environment_vars={"TOKEN": "in plain text"})
    before, running = guarded.configuration(), guarded.running()
    guarded.tick()
    meters = {each["meter"] for each in guarded.status()["meters"]}
    assert meters >= {"interactive", "database", "serving"}
    kill(guarded)
    assert (guarded.running(), services.apps["board"].grants) == (set(), set())
    assert (guarded.tick(minutes=5), guarded.status()["burn_per_hour"]) == ([], "0.00")
    assert b"plain text" not in get(guarded.lake, SWITCH)
    assert (resume(guarded).status, guarded.configuration()) == (0, before)
    assert guarded.running() == {name for name in running if "carts" not in name}


def test_endpoints_without_a_stop_are_deleted_and_made_again(guarded):
    guarded.compute_api.services.add_serving("llama", grants=[MANAGER], **PROVISIONED)
    guarded.compute_api.services.add_search("empty", grants=[MANAGER])
    before, said = guarded.configuration(), guarded.dev("guard", "kill", "--dry-run").out
    assert "It would delete serving endpoint llama, vector search endpoint empty" in said
    assert guarded.server.writes == []
    kill(guarded)
    assert guarded.compute_api.services.by_name() == {}
    assert (resume(guarded).status, guarded.configuration()) == (0, before)


@pytest.mark.parametrize("why", ["restarted", "refused"])
def test_a_served_model_that_does_not_stay_stopped_is_deleted_and_made_again(guarded, why):
    endpoint = guarded.compute_api.services.add_serving("churn", grants=[MANAGER])
    before = guarded.configuration()
    guarded.server.fail("config:stop", 400, times=99 * (why == "refused"))
    guarded.dev("guard", "kill", "--yes")
    assert guarded.compute_api.services.serving
    endpoint.state = "NOT_SUSPENDED"
    guarded.tick(minutes=5)
    assert guarded.compute_api.services.serving == {}
    assert (resume(guarded).status, guarded.configuration()) == (0, before)
    assert guarded.running() == {"churn"}


def test_vector_search_with_an_index_is_left_alone_and_pages_with_its_cost(guarded):
    guarded.configure(budget={"monthly": 200, "rates": {"serving_dbu": "0.10"}})
    guarded.compute_api.services.add_search("manuals", indexes=1)
    assert guarded.dev("guard", "kill", "--yes").status == 0
    page = "cannot stop vector search endpoint manuals (USD 0.40 an hour)"
    assert page in guarded.mail()[-1]
    assert (guarded.running(), guarded.server.calls("endpoints/manuals")[-1].method) == (
        {"manuals"},
        "GET",
    )


def test_only_admins_keep_notebooks_and_one_of_theirs_is_counted_and_pages(guarded):
    rights = guarded.compute_api.rights
    rights.entitlements |= {"users": {ACCESS}, ADA: {ACCESS}, ADMIN: {ACCESS}}
    before = guarded.configuration()
    guarded.tick()
    kill(guarded)
    assert [rights.may_use_notebooks(user) for user in (ADA, ADMIN)] == [False, True]
    guarded.compute_api.add_query(None, guarded.now + timedelta(minutes=1), notebook_id="42")
    assert guarded.tick(minutes=31) == ["page"]
    assert "cannot stop notebook 42 (USD " in guarded.mail()[0]
    (driver,) = guarded.status()["drivers"]
    assert (driver["name"], float(driver["at_list_price"]) > 0) == ("notebook 42", True)
    assert (resume(guarded).status, guarded.configuration()) == (0, before)


def test_predictive_optimization_is_off_where_the_guard_may_and_no_trouble_elsewhere(guarded):
    rights = guarded.compute_api.rights
    catalogs = rights.add_catalog("own", owner=GUARD), rights.add_catalog("theirs", owner=OWNER)
    before = guarded.configuration()
    kill(guarded)
    settings = [each.settings["enable_predictive_optimization"] for each in catalogs]
    assert (settings, guarded.tick(minutes=5)) == (["DISABLE", "INHERIT"], [])
    assert (resume(guarded).status, guarded.configuration()) == (0, before)


@pytest.mark.parametrize("is_restarted", [False, True])
def test_a_warehouse_that_the_last_release_shrank_gets_its_size_back(guarded, is_restarted):
    guarded.compute_api.add_warehouse("bi", state="STOPPED", grants=())
    was = {"permissions": [list(USERS)], "size": "Large", "min_clusters": 2, "max_clusters": 4}
    latch = {"at": "2026-06-10T02:15:00Z", "reason": "ada asked for it", "unstoppable": ["app a"]}
    latch |= {
        "stopped": ["warehouse/bi"],
        "restarted": {"warehouse/bi": ["warehouse bi", "2026-06-10"]},
    }
    stored = {
        "format_version": 1,
        "latch": latch,
        "originals": {"warehouse/bi": {"kind": "warehouse", "id": "bi", "name": "bi", "was": was}},
        "generation": guarded.generation.number,
        "outbox": {"taken": {}, "unsent": []},
    }
    stored |= {"doubted": {}, "doubted_at": None, "trouble": [], "trouble_since": None}
    stored |= {"allowance": None}
    put(guarded.lake, SWITCH, json.dumps(stored).encode())
    if is_restarted:
        restart(guarded, "bi")
    guarded.tick()
    assert resume(guarded).status == 0
    (bi,) = (each for each in guarded.compute_api.warehouses.values() if each.id != WAREHOUSE)
    sizing = [
        bi.settings[name] for name in ("cluster_size", "min_num_clusters", "max_num_clusters")
    ]
    assert (sizing, USERS in bi.grants, guarded.running()) == (["Large", 2, 4], True, set())
    assert (bi.id != "bi") == is_restarted


def test_a_deletion_that_failed_is_not_told_as_done(guarded):
    kill(guarded)
    restart(guarded)
    guard = guarded.guarding.guard
    compute_api = guard.compute_api_of(read_generation(guarded.lake))

    def refuse(_):
        raise ServiceError("It may not.")

    refusing = SimpleNamespace(
        **{n: getattr(compute_api, n) for n in dir(compute_api)} | {"delete": refuse}
    )
    replace(guard, compute_api_of=lambda _: refusing).tick()
    said = "\n".join((*guarded.mail(), guarded.dev("guard", "status").out))
    assert "warehouse lakeweir was not deleted" in said
    assert ("is deleted" in said, "Deleted until" in said) == (False, False)
    assert guarded.status()["deleted_by_kill"] == []


@pytest.mark.parametrize(("fault", "is_silent"), [(KeyError, True), (ChangedError, False)])
def test_a_tick_that_crashes_under_the_latch_leaves_it_to_the_second_line(
    guarded, monkeypatch, fault, is_silent
):
    def crash(*_):
        raise fault("made up")

    guarded.charge(195)
    monkeypatch.setattr(Enforcer, "hold", crash)
    with pytest.raises(fault):
        guarded.tick()
    assert (InLake(guarded.lake).read(HEARTBEAT, Heartbeat).silent_at <= guarded.now) == is_silent


def test_a_damaged_heartbeat_delays_no_kill(guarded):
    guarded.compute_api.add_run("one-off")
    guarded.charge(195)
    put(guarded.lake, HEARTBEAT, b"{")
    assert (guarded.tick()[0], guarded.running()) == ("kill", set())
