"""A column that gives the amounts' unit, and that no rule reads."""

import pytest

from tests.unit.ingest.files import parquet, workbook
from tests.unit.ingest.values import causes, entity, holds, json_lines, table

COLUMNS = "id: text, amount: money"
AMOUNT = entity(COLUMNS)
HELD = ["OTHER_UNIT"]
UNITS = (
    "kEUR|TEUR|EUR000|GBP '000|£000s|£k|€m|MEUR|Mio. EUR|Tsd. €|USD thousands|in thousands"
    "|Thousands of pounds|en milliers d'euros|千円|000s|cents|in pence|EUR cent|GBp|GBX"
)


@pytest.mark.parametrize("header", ["unit", "x"])
@pytest.mark.parametrize("unit", UNITS.split("|"))
def test_a_column_that_names_another_unit_is_held_under_any_header(header, unit):
    assert causes(AMOUNT, table(f"amount;{header}", f"12;{unit}", f"7;{unit}")) == HELD


@pytest.mark.parametrize(
    "files",
    [
        table("x;amount", *["GBP;1.50"] * 3000, "kGBP;2.50", *["GBP;1.50"] * 3000),
        table("amount;Einheit", "1.50;", "2.50;Tsd."),
        table("amount;scale", "1.50;1", "2.50;1000"),
        table("amount;qty;unit", "1.50;3;£k"),
        table("amount;year;amount_unit", "1.50;2026;thousand"),
        json_lines({"amount": 150, "unit": "cents"}),
        {"a.parquet": parquet({"id": ["k"], "amount": [1.5], "unit": ["kGBP"]})},
        {"a.xlsx": workbook(June=[["id", "amount", "unit"], ["k", 1.5, "kGBP"]])},
        "Unit: GBP000\n" + table("amount", "1.50"),
    ],
    ids=range(9),
)
def test_one_row_in_another_unit_is_enough_in_any_format(files):
    assert causes(AMOUNT, files) == HELD


@pytest.mark.parametrize(
    "files",
    [
        table("amount;unit", "1.50;kg", "2.50;m", "3.50;t", "4.50;each", "5.50;ct", "6.50;1000"),
        table("amount;unit", "1.50;GBP", "2.50;£", "3.50;"),
        table("amount;quantity;unit", "1.50;3;thousands"),
        table("amount;budget;budget_unit", "1.50;3;kEUR"),
        table("amount;name", "1.50;Pence", "2.50;Oak", "3.50;Mio"),
        table("amount;size;branch", "1.50;M;000", "2.50;K;000"),
        table("amount;band", "1.50;£10k", "2.50;£1,000"),
        table("amount;shop", "1.50;Mars", "2.50;MARS", "3.50;Mils"),
    ],
    ids=range(8),
)
def test_a_unit_of_something_else_holds_nothing(files):
    assert causes(AMOUNT, files) == []


def test_each_rule_that_the_remedy_names_settles_it_and_a_bare_declaration_does_not():
    text = table("amount;Unit", "12;kGBP")
    (hold,) = holds(AMOUNT, text)
    noted = 'noted_unit: {type: text, from: "unit"}'
    assert f"`{noted}`" in hold.remedy
    assert causes(entity(f"{COLUMNS}, {noted}"), text) == []
    assert causes(entity(f"{COLUMNS}, unit: text"), text) == HELD
    scaled = "sent * case when unit = 'kGBP' then 1000 else 1 end"
    sent = "id: text, unit: text, sent: {type: decimal, scale: 2, from: amount}"
    assert causes(entity(f'{sent}, amount: {{type: money, compute: "{scaled}"}}'), text) == []


@pytest.mark.parametrize(("unit", "found"), [("pence", []), ("GBP", []), ("£k", HELD)])
def test_minor_units_agree_with_a_column_that_says_so(unit, found):
    rules = entity("id: text, amount: {type: money, minor_units: true}")
    assert causes(rules, table("amount;unit", f"1250;{unit}")) == found
