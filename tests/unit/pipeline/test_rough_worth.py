import json
from decimal import Decimal

import pytest

from lakeweir.project.rules.entities import Entity
from lakeweir.reconcile.layers.rough_worth import rough_worth

COLUMNS = {
    "qty": "integer",
    "price": "money",
    "cents": {"type": "money", "minor_units": True},
    "amount": {"type": "money", "compute": "qty * price"},
}
SALE = Entity.model_validate({"currency": {"code": "EUR"}, "columns": COLUMNS})


@pytest.mark.parametrize(
    ("column", "record", "worth"),
    [
        ("price", {"price": "10.005"}, "10.005"),
        ("price", {"price": "1,09,000.00 CR"}, "109000"),
        ("price", {"price": "1.200,75"}, "1200.75"),
        ("price", {"price": "2.5E+05"}, "250000"),
        ("price", {"price": "1.2m"}, "1200000"),
        ("price", {"price": "tbc"}, "0"),
        ("cents", {"cents": "£1050"}, "10.50"),
        ("amount", {"qty": "10000 pcs", "price": "0.50"}, "5000"),
    ],
)
def test_an_unread_amount_counts_for_the_figure_in_its_text(column, record, worth):
    assert rough_worth(SALE, [column], json.dumps(record), "BAD_VALUE") == Decimal(worth)


@pytest.mark.parametrize(
    "raw", ["100234,01.02.2026 10:15:00.12,9,000.50", '{"id":"a"b","price":9000.50}']
)
def test_a_malformed_row_counts_for_its_largest_figure_with_pence(raw):
    assert rough_worth(SALE, ["price"], raw, "MALFORMED_ROW") == Decimal("9000.50")


def test_an_amount_that_was_too_wide_for_its_cell_may_be_any():
    assert rough_worth(SALE, ["price"], '{"price": "########"}', "BAD_VALUE") is None
