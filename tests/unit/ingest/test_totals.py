from collections import defaultdict
from decimal import Decimal, localcontext

import pyarrow as pa
import pytest
import yaml
from hypothesis import given, strategies as st

from lakeweir.core.records import digest
from lakeweir.ingest.ledger.control_totals import total_options
from lakeweir.ingest.readers.chunk import records, texts
from lakeweir.ingest.verify.totals import Tally
from lakeweir.project.rules.entities import Entity
from tests.unit.ingest.dock import ACCEPTED, GOOD
from tests.unit.transform.silver.reading_cases import BAD, CASES

MISMATCH = ("rejected", "TOTAL_MISMATCH")
MIXED = "id,amount,ccy\na,1.10,GBP\nb,2.20,gbp\nc,5,EUR\n"


def tally(rows, mark=".", chunk=3):
    """The totals of (amount, currency) rows, by currency."""
    entity = {"currency": {"column": "ccy"}, "columns": {"amount": "money", "ccy": "text"}}
    counting = Tally(Entity.model_validate(entity | {"file": {"decimal_mark": mark}}), ["amount"])
    for start in range(0, len(rows), chunk):
        amounts, currencies = map(texts, zip(*rows[start : start + chunk], strict=True))
        counting.add(
            records(pa.arange(1, 1 + len(amounts)), {"amount": amounts, "ccy": currencies})
        )
    return {total.currency: total for total in counting.totals}


@pytest.mark.parametrize(
    ("text", "mark", "value"),
    [
        *(("12.3400", ".", "12.34"), ("12.345", ".", "12.345"), (".5", ".", "0.5")),
        *(("1,234.50", ".", "1234.5"), ("1 234", ".", "1234"), ("1'234", ".", "1234")),
        *(("(5.00)", ".", "-5"), ("5.00-", ".", "-5"), ("−5.00", ".", "-5"), ("+5", ".", "5")),
        *(("£5.00", ".", "5"), ("-£5", ".", "-5"), ("5 GBP", ".", "5"), ("0" * 90 + "7", ".", "7")),
        *(("1,23,456.56", ".", "123456.56"), (" £-   ", ".", "0"), ("-   £", ",", "0")),
        *(("90,-", ",", "90"), ("-1.290,--", ",", "-1290"), ("90.– GBP", ".", "90")),
        *(("90,5-", ",", "-90.5"), ("£-90,-", ",", "-90"), ("▲1,200", ".", "-1200")),
        *(("1.234,50", ",", "1234.5"), ("12,34", ",", "12.34"), ("1.234", ",", "1234")),
    ],
)
def test_a_readable_value_counts_exactly(text, mark, value):
    total = tally([(text, "GBP")], mark)["GBP"]
    assert (total.sum, total.unreadable) == (Decimal(value), 0)


def test_a_word_counts_as_the_sign_that_the_rules_give_it():
    rules, _, cases = CASES["credited"]
    entity = {"currency": {"code": "GBP"}, "columns": {"amount": yaml.safe_load(rules)}}
    for text, value in cases:
        counting = Tally(Entity.model_validate(entity), ["amount"])
        counting.add(records(pa.arange(1, 2), {"amount": texts([text])}))
        (total,) = counting.totals
        assert (total.sum, total.unreadable) == ((0, 1) if value is BAD else (value, 0)), text


@pytest.mark.parametrize(
    "text", ["NaN", "12,34", "$5.00", "5 EUR", "1_000", "0x1F", "1e3", "--5", "-", "5 6", "1.2.3"]
)
def test_an_unreadable_value_is_counted_beside_the_total(text):
    total = tally([(text, "GBP"), ("1", "GBP"), (None, "GBP")])["GBP"]
    assert (total.sum, total.unreadable) == (1, 1)


def test_a_value_that_its_column_cannot_hold_is_in_the_sum_and_is_known_as_unfit():
    total = tally([("1.005", "GBP"), ("1" + "0" * 40, "GBP"), ("1", "GBP")])["GBP"]
    assert (str(total.sum), str(total.unfit)) == (f"{10**40 + 2}.005", f"{10**40 + 1}.005")


def test_what_is_unfit_or_unreadable_adds_up_over_chunks():
    rows = [(text, "GBP") for text in ("1.005", "x", "2.005", "y", "4")]
    total = tally(rows, chunk=1)["GBP"]
    assert (total.sum, total.unfit, total.unreadable) == (Decimal("7.01"), Decimal("3.01"), 2)


def test_a_number_of_any_length_is_added_up():
    assert tally([("9" * 1_000_001, "GBP")])["GBP"].sum.adjusted() == 1_000_000


def spelled(value, style, mark):
    digits = f"{value.copy_abs():{',' if style else ''}f}"
    digits = digits.translate(str.maketrans(".,", ",.")) if mark == "," else digits
    return ("-{}", "({})", "{}-")[style].format(digits) if value < 0 else digits


amounts = st.builds(
    lambda units, places: Decimal(f"{units}e-{places}"),
    st.integers(-(10**40), 10**40) | st.integers(-(10**6), 10**6),
    st.integers(0, 5),
)


@given(
    rows=st.lists(st.tuples(amounts, st.integers(0, 2), st.sampled_from(["GBP", "EUR", None]))),
    mark=st.sampled_from(".,"),
    chunk=st.integers(1, 9),
)
def test_totals_equal_pythons_decimal_sum_for_each_currency(rows, mark, chunk):
    expected = defaultdict(Decimal)
    with localcontext(prec=100):
        for value, _, currency in rows:
            expected[currency] += value
    found = tally([(spelled(value, style, mark), ccy) for value, style, ccy in rows], mark, chunk)
    assert {currency: total.sum for currency, total in found.items()} == expected


@pytest.mark.parametrize(
    ("total", "verdict"),
    [
        ({"column": "amount", "currency": "GBP", "sum": "322.40"}, ACCEPTED),
        ({"column": "Amount", "currency": "gbp", "sum": "322.400000"}, ACCEPTED),
        ({"column": "amount", "sum": 322.4}, ACCEPTED),
        ({"column": "amount", "currency": "EUR", "sum": 0}, ACCEPTED),
        ({"column": "amount", "currency": "GBP", "sum": "322.401"}, MISMATCH),
        ({"column": "amount", "currency": "EUR", "sum": "322.40"}, MISMATCH),
        ({"column": "qty", "sum": 3}, MISMATCH),
    ],
)
def test_a_manifests_total_must_match_exactly(dock, total, verdict):
    dock.drop("payment", "1", GOOD, totals=[total])
    assert dock.verdict() == verdict


def test_a_mismatch_says_what_could_not_be_counted(dock):
    text = "id,amount\na,1.00\nb,n/a\nc,1,000\n"
    dock.drop("payment", "1", text, totals=[{"column": "amount", "sum": "1001"}])
    assert dock.attempt().detail == (
        "amount adds up to 1.00 GBP, with 1 unreadable, with 1 malformed, "
        "and the manifest says 1001"
    )


@pytest.mark.parametrize(
    ("currency", "claimed", "verdict"),
    [
        *(("GBP", "10.50", ACCEPTED), ("JPY", "1050", ACCEPTED), ("KWD", "1.051", ACCEPTED)),
        *(("GBP", "1050", ACCEPTED), ("GBP", "1050.00", MISMATCH), ("GBP", "1051", MISMATCH)),
        *(("JPY", "10.50", MISMATCH), ("XAU", "10.50", MISMATCH), ("XAU", "1050", MISMATCH)),
    ],
)
def test_minor_units_are_totalled_in_their_own_currency(dock, currency, claimed, verdict):
    own = "{type: money, minor_units: true, currency: {column: ccy}}"
    dock.change_rules("amount: money", f"amount: {own}, ccy: text")
    text = "id,amount,ccy\na,1000,GBP\nb,50,gbp\nc,1050,JPY\nd,1051,KWD\ne,1050,XAU\n"
    total = {"column": "amount", "currency": currency, "sum": claimed}
    dock.drop("payment", "1", text, totals=[total])
    assert dock.verdict() == verdict


def test_the_archive_is_totalled_again_only_for_an_option_that_is_used():
    def options(**more):
        columns = {"amount": {"type": "money", **more}, "ccy": "text"}
        entity = {"currency": {"code": "GBP"}, "columns": columns}
        return total_options(Entity.model_validate(entity))

    assert options() == digest({"amount": (["amount"], "money", 2)}, None, "GBP")
    different = [
        *(options(), options(minor_units=True)),
        *(options(join=["a", "b"]), options(**{"from": ["a", "b"]})),
        *(options(currency={"code": "USD"}), options(currency={"column": "ccy"})),
    ]
    assert len(set(different)) == len(different)


def test_currencies_are_never_added_together(dock):
    dock.change_rules("{code: GBP}", "{column: ccy}")
    dock.change_rules("amount: money", "amount: money, ccy: text")
    each = [{"column": "amount", "currency": c, "sum": s} for c, s in (("GBP", 3.3), ("EUR", 5))]
    dock.drop("payment", "each", MIXED, totals=each)
    dock.drop("payment", "together", MIXED, totals=[{"column": "amount", "sum": "8.30"}])
    assert dock.verdicts() == {"each": ACCEPTED, "together": MISMATCH}


@pytest.mark.parametrize("claimed", ["3.30", "5"])
def test_a_total_without_a_currency_does_not_stand_for_one_of_several(dock, claimed):
    dock.change_rules("{code: GBP}", "{column: ccy}")
    dock.change_rules("amount: money", "amount: money, ccy: text")
    dock.drop("payment", "1", MIXED, totals=[{"column": "amount", "sum": claimed}])
    assert dock.verdict() == MISMATCH


def test_a_dash_after_yen_is_not_taken_for_a_minus():
    total = tally([("¥12,000-", "JPY"), ("-¥300", "JPY"), ("20-", "JPY")])["JPY"]
    assert (total.sum, total.unreadable) == (-320, 1)
