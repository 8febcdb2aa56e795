"""Holding a new workspace's totals against the last one's."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest

from lakeweir.adapters.local.folder import FolderStore
from lakeweir.cloud.generations import record_generation
from lakeweir.cloud.runs.replay import Replay, read_comparison
from lakeweir.core.records import replace_record
from lakeweir.guard.generation import Generation
from lakeweir.pipeline.state.history import CURRENT_STATE, CurrentState
from lakeweir.pipeline.state.loaded import LOADED, Loaded
from lakeweir.reconcile.results import Result, Rung
from tests.standins.azure import arm

NOW = datetime(2026, 6, 10, tzinfo=UTC)
LOADED_THEN = Loaded(generation=1, records={"ledger/sale/one.json"}, project="v1")


def workspace(url):
    place = {"job_id": 1, "warehouse_id": "w", "catalog": "c", "lake_url": "abfss://lake"}
    return Generation(number=0, workspace_id=arm.WORKSPACE, workspace_url=url, **place)


def sales(current, duplicate=0, currency="GBP"):
    total = Decimal(current) + duplicate
    terms = {"current": Decimal(current), "duplicate": Decimal(duplicate)}
    result = Result.of(Rung.BRONZE_TO_SILVER, "sale.amount", (total, total), currency)
    return result.changed(terms=terms)


@pytest.fixture
def compare(tmp_path):
    def compare(then, now, loaded=LOADED_THEN):
        lake = FolderStore(tmp_path)
        record_generation(lake, workspace("https://first"), NOW)
        replace_record(lake, LOADED, LOADED_THEN)
        replace_record(lake, CURRENT_STATE, CurrentState(ladder=then))
        second = record_generation(lake, workspace("https://second"), NOW)
        replace_record(lake, CURRENT_STATE, CurrentState(ladder=now))
        Replay.pending(lake, second).compare(loaded)
        assert Replay.pending(lake, second) is None
        return read_comparison(lake, second)

    return compare


def test_the_same_totals_pass_whatever_waits_in_landing_or_was_exported(compare):
    beside = [
        Result.of(Rung.SOURCE_TO_FILE, "sale.expected", (2, 1)),
        Result.of(Rung.GOLD_TO_REPORT, "export:sales", (5, 5)),
    ]
    comparison = compare([sales("9.50"), *beside], [sales("9.5")])
    assert (comparison.status, comparison.compared, comparison.changes) == ("PASS", 3, ())


def test_money_that_moves_between_terms_differs_though_its_sum_does_not(compare):
    comparison = compare([sales(10)], [sales(7, 3)], LOADED_THEN.changed(project="v2"))
    assert [(d.total, d.before, d.after) for d in comparison.differences] == [
        ("bronze_to_silver sale.amount GBP current", 10, 7),
        ("bronze_to_silver sale.amount GBP duplicate", 0, 3),
    ]
    assert (comparison.status, comparison.changes) == ("FAIL", ("the project has changed since",))


def test_a_total_that_is_gone_differs(compare):
    comparison = compare([sales(10), sales(4, currency="EUR")], [sales(10)])
    assert {(d.total.split()[2], d.after) for d in comparison.differences} == {("EUR", None)}


@pytest.mark.parametrize(
    "then", [[], [sales(10), Result.not_checked(Rung.FILE_TO_BRONZE, "backlog", "more waits")]]
)
def test_without_whole_totals_nothing_is_green(compare, then):
    assert compare(then, [sales(10)]).status == "NOT_CHECKED"
