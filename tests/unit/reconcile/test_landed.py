"""Rung 2, on figures of Bronze that are given and not measured."""

from decimal import Decimal
from types import SimpleNamespace

import pytest

from lakeweir.project.load import load_project
from lakeweir.reconcile.layers.file_to_bronze import check_bronze
from tests.unit.ingest.dock import Dock


@pytest.mark.parametrize(
    ("landed", "cause"),
    [
        ({"refunds": -5}, None),
        ({"refunds": -10}, "DUPLICATE_LOAD"),
        ({"refunds": -2}, "NOT_LANDED"),
        ({"refunds": -5, "not in the ledger": 1}, "DUPLICATE_LOAD"),
    ],
    ids=["as sent", "twice", "in part", "beside a stranger"],
)
def test_more_money_than_was_accepted_is_a_duplicate_load_whatever_its_sign(
    tmp_path, landed, cause
):
    dock = Dock(tmp_path)
    dock.drop("payment", "refunds", "id,amount\na,-5\n")
    dock.sweep()
    bronze = SimpleNamespace(
        name="payment",
        entity=load_project(dock.layout).entities["payment"],
        rows={("refunds", "refunds.csv"): 1},
        money=[("amount", "GBP", name, Decimal(amount)) for name, amount in landed.items()],
    )
    assert [r.cause for r in check_bronze(bronze, dock.ledger.accepted())] == [None, cause]
