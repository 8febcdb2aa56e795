"""SQL and the M made of it give the same for every row, nulls and all."""

from decimal import Decimal
from itertools import product

import duckdb
import pytest

from lakeweir.outputs.powerbi.formulas import Translator, UntranslatableError
from lakeweir.outputs.powerbi.model import Kind
from tests.unit.outputs.powerbi.formula import function_of

KINDS = {"a": Kind.FIXED, "b": Kind.FIXED, "kind": Kind.TEXT, "ok": Kind.BOOLEAN, "day": Kind.DATE}
AMOUNTS = (None, Decimal("-2.50"), Decimal(0), Decimal("1.25"))
ROWS = list(product(AMOUNTS, AMOUNTS, (None, "x", "X", 'it\'s "#(lf)"'), (None, True, False)))


@pytest.fixture(scope="module")
def engine():
    with duckdb.connect() as connection:
        connection.sql("create table t (a decimal(9, 2), b decimal(9, 2), kind text, ok boolean)")
        connection.executemany("insert into t values (?, ?, ?, ?)", ROWS)
        yield connection


@pytest.mark.parametrize(
    ("amount", "where"),
    [
        ("1", None),
        ("a + b - 0.5", None),
        ("a - (b - a) * -2", None),
        ("-A", "ok"),
        ("abs(a)", "not ok"),
        ("coalesce(a, b, 7)", "ok = false or ok is null"),
        ("greatest(-a, 0) + least(a, b)", None),
        ("case when kind <> 'x' then a else 0 end", None),
        ("case when a > b then 1 when a = b then 2 when a <= 0 then 3 end", None),
        ("case kind when 'x' then a when 'X' then b else 9 end", None),
        ("a", "kind in ('x', 'it''s \"#(lf)\"')"),
        ("a", "kind not in ('x', 'y')"),
        ("a", "not (kind = 'x' and a >= 0)"),
        ("a", "not (ok or b < 0) or not not a <> b"),
        ("a", "b is not null and not kind is null"),
        ("a", "0 < b and a + b is null"),
        ("1", "a not in (0, b)"),
    ],
)
def test_each_row_adds_what_it_adds_in_sql(engine, amount, where):
    share = function_of(Translator(KINDS).share(amount, where))
    found = engine.sql(f"select *, case when {where or 'true'} then {amount} end from t").fetchall()
    assert len(found) == len(ROWS)
    for *row, expected in found:
        assert share(dict(zip(KINDS, row, strict=False))) == expected, row


@pytest.mark.parametrize(
    ("amount", "where"),
    [
        ("a / b", None),
        ("round(a, 1)", None),
        ("kind", None),
        ("missing", None),
        ("a +", None),
        ("a", "day > '2026-01-01'"),
        ("a", "day = '2026-01-01'"),
        ("a", "kind > 'x'"),
        ("a", "kind like 'x%'"),
        ("a", "a in (select 1)"),
        ("a", "a"),
    ],
)
def test_what_might_mean_something_else_is_refused(amount, where):
    with pytest.raises(UntranslatableError):
        Translator(KINDS).share(amount, where)
