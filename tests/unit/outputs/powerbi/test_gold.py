"""A table's currency is the one that the ladder counts it in."""

from types import SimpleNamespace

import pytest

from lakeweir.outputs.powerbi.gold import read_gold
from lakeweir.project.meta import Model
from lakeweir.project.rules.entities import Currency, Entity
from lakeweir.transform.catalog.described import Described, Table

GBP, CCY = Currency(code="GBP"), Currency(column="ccy")


@pytest.mark.parametrize(
    ("of_entity", "of_fee", "columns", "currency", "foreign"),
    [
        (GBP, None, {}, GBP, ()),
        (CCY, None, {"ccy": "varchar"}, CCY, ()),
        (CCY, GBP, {"ccy": "varchar"}, CCY, ("fee",)),
        (CCY, None, {}, None, ("amount", "fee")),
        (CCY, None, {"ccy": "bigint"}, None, ("amount", "fee")),
    ],
)
def test_an_amount_in_another_or_a_lost_currency_is_set_apart(
    of_entity, of_fee, columns, currency, foreign
):
    fee = {"type": "money", "currency": of_fee}
    declared = {"id": "text", "ccy": "text", "amount": "money", "fee": fee}
    entity = Entity.model_validate({"key": "id", "currency": of_entity, "columns": declared})
    mirrors = {"table": "sale", "key": "id", "amounts": ["amount", "fee"]}
    model = Model(name="f", table="gold.f", mirrors=mirrors, upstream={"sale": "silver.sale"})
    warehouse = SimpleNamespace(
        tables=lambda: {"gold.f": columns}, dialect=SimpleNamespace(quote=str)
    )
    described = Described(tables=(Table(name="gold.f"),))
    (table,) = read_gold([model], {"sale": entity}, described, warehouse).values()
    assert (table.currency, table.foreign) == (currency, foreign)
