"""A lake that knows less than the warehouse."""

import json
import shutil

import pytest

from lakeweir.transform.dbt.runner import Dbt
from tests.lakehouse import codes_in
from tests.shop import FIRST_SALES, HEADER, ITEMS, RULES
from tests.unit.ingest.dock import Dock

LAKE = ".weir/lake"
SCHEMAS = ("silver", "set_aside", "gold", "ops")


def forget(shop, pattern):
    """As a backup from before these records would."""
    for file in (*shop.root.glob(f"{LAKE}/{pattern}"), shop.root / LAKE / "state/roll.json"):
        file.unlink()


def restore_older(shop):
    forget(shop, "ledger/sale/two*")


def remove(shop):
    shutil.rmtree(shop.root / LAKE)


def swap(shop):
    """For a lake with the same ids."""
    other = Dock(shop.root.parent / "other", RULES)
    other.drop("item", "items", ITEMS)
    other.drop("sale", "one", FIRST_SALES)
    other.drop("sale", "two", HEADER)
    other.sweep()
    remove(shop)
    shutil.move(other.root / LAKE, shop.root / LAKE)


def as_the_first_release_left_it(shop):
    progress = json.loads(shop.value("from batch.progress")) | {"format_version": 1}
    del progress["ledger_index"], progress["identities"]
    shop.damage(f"update batch.progress set record = '{json.dumps(progress)}'")
    (shop.root / ".weir/warehouse.index.json").unlink()


def files_of(folder):
    """But for the empty repository that every run puts there, against `git clean`."""
    files = (file for file in folder.rglob("*") if not file.is_relative_to(folder / ".git"))
    return {file: file.read_bytes() for file in files if file.is_file()}


@pytest.mark.parametrize("mishap", [restore_older, remove, swap])
def test_nothing_changes_and_nothing_is_green(shop, mishap, monkeypatch):
    monkeypatch.setattr(Dbt, "parse", lambda _: pytest.fail("dbt started"))
    mishap(shop)
    manifest = shop.drop("sale", "three", HEADER + "e,1,2026-06-03,pen,1,GBP\n")
    before = shop.contents(*SCHEMAS), files_of(shop.root / LAKE)
    (problem,) = shop.weir("status", "--json").json["problems"]
    assert (problem["cause"], "ledger/sale/two" in problem["detail"]) == ("RECORD_LOST", True)
    for command in (
        ["run"],
        ["run", "--full-refresh", "--yes"],
        ["run", "--confirm", "0000aaaa", "--reason", "another loss"],
        ["reconcile"],
        ["export"],
        ["verify"],
    ):
        said = shop.weir(*command)
        assert (said.status, problem["next_step"] in said.err + said.out) == (1, True), command
    assert (shop.contents(*SCHEMAS), files_of(shop.root / LAKE)) == before
    assert manifest.exists()


def test_the_newer_lake_put_back_settles_it(shop, tmp_path):
    shutil.copytree(shop.root / LAKE, tmp_path / "newer")
    restore_older(shop)
    assert shop.weir("run").status == 1
    remove(shop)
    shutil.copytree(tmp_path / "newer", shop.root / LAKE)
    assert (shop.weir("status").status, shop.run()["built"]) == (0, [])


def test_a_confirmation_goes_on_with_the_older_lake_and_is_recorded(shop):
    restore_older(shop)
    (code,) = codes_in(shop.weir("run").err)
    shop.run("--confirm", code, "--reason", "no newer backup", "--by", "ada")
    assert shop.value("select sum(amount) from gold.fct_sale where currency = 'GBP'") == 11.5
    (file,) = shop.root.glob(f"{LAKE}/confirmations/*")
    record = json.loads(file.read_text())
    assert (record["decided_by"], record["confirmed"][0][:15]) == ("ada", "ledger/sale/two")
    assert (shop.weir("status").status, shop.run()["run_id"]) == (0, None)


def test_a_deleted_database_knows_nothing_that_the_lake_lacks(shop):
    restore_older(shop)
    (shop.root / ".weir/warehouse.duckdb").unlink()
    assert shop.weir("status").status == 0


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_a_lost_decision_is_missed_like_a_lost_delivery(shop, is_upgraded):
    shop.weir("quarantine", "resolve", "sale", "--reason", "void")
    shop.weir("reconcile")
    if is_upgraded:
        as_the_first_release_left_it(shop)
    forget(shop, "decisions/*.json")
    said = shop.weir("run")
    assert (said.status, ": decisions/2" in said.err, shop.weir("status").status) == (1, True, 1)


def test_a_warehouse_of_the_first_release_misses_only_what_is_gone(shop):
    shop.weir("quarantine", "resolve", "sale", "--reason", "void")
    shop.weir("reconcile")
    as_the_first_release_left_it(shop)
    restore_older(shop)
    damage = shop.weir("run").err.partition("changed: ")[2].partition(". Restore")[0]
    assert (damage[:15], "," in damage) == ("ledger/sale/two", False)
