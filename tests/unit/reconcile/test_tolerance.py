"""What a tolerance or a decision covers, and where that ends."""

from decimal import Decimal

import pytest

from lakeweir.adapters.duckdb.warehouse import DuckDBWarehouse
from lakeweir.project.layout import Layout
from lakeweir.project.settings.environments import DuckDBSettings
from lakeweir.reconcile.matching.decisions import WriteOff
from tests.unit.reconcile.matching.test_items import Compared, decision


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    with DuckDBWarehouse(Layout(tmp_path_factory.mktemp("cover")), DuckDBSettings()) as warehouse:
        warehouse.create_schemas(["recon", "business", "ops"])
        yield warehouse


@pytest.mark.parametrize(
    ("large", "status"),
    [("1 a 01 1000000", "EXPLAINED"), ("1 b 01 1000000", "FAIL"), ("1 a 02 1000000", "FAIL")],
    ids=["its own", "another counterparty's", "another day's"],
)
def test_only_the_gross_of_its_own_counterparty_and_day_covers_an_exception(
    warehouse, large, status
):
    assert Compared(warehouse, [large, "2 a 01 5"], [large]).result.status == status


def test_differences_of_one_cause_and_opposite_signs_do_not_cancel(warehouse):
    found = Compared(warehouse, ["1 a 01 50", "2 a 01 -50"], [], tolerance={"amount": 99})
    assert (found.causes, found.result.status) == (["ONLY_OURS"] * 2, "FAIL")


@pytest.mark.parametrize(("currency", "causes"), [("GBP", []), ("EUR", ["ONLY_OURS"])])
def test_a_write_off_holds_only_in_its_currency(warehouse, currency, causes):
    accepted = decision("accept", "1", write_off=WriteOff(currency=currency, amount=Decimal(5)))
    assert Compared(warehouse, ["1 a 01 5"], [], decisions=[accepted]).causes == causes


@pytest.mark.parametrize(("check", "still_open"), [("c", ""), ("another", "123")])
def test_a_decision_holds_only_under_its_own_check(warehouse, check, still_open):
    accepted = decision("accept", "3", write_off=WriteOff(currency="GBP", amount=Decimal(7)))
    decisions = [each.changed(check=check) for each in (decision("match", "1", "2"), accepted)]
    found = Compared(warehouse, ["1 a 01 5", "3 a 01 7"], ["2 a 01 5"], decisions=decisions)
    assert [key for key, _, _ in found.breaks] == list(still_open)
