"""The macro and the ladder's check, on both engines, against Python's exact arithmetic."""

import random
import re
from decimal import ROUND_HALF_UP, Decimal, localcontext
from importlib.resources import files
from types import SimpleNamespace

import duckdb
import pytest
from jinja2 import Environment

from lakeweir.core.dialect import DATABRICKS, DUCKDB
from lakeweir.project.settings.reporting_currency import ReportingCurrency
from lakeweir.reconcile.queries import Queries

NASTY = [
    ("0.05", "0.5"),
    ("0.05", "2"),
    ("1", "2"),
    ("1.005", "1"),
    ("0", "3"),
    ("0.01", "0.499999999999"),  # Rounded to six places first, these two would go up.
    ("0.01", "2.000000000001"),
    ("0.000000000001", "0.000000000001"),
    ("99999999999997.99", "1"),  # Just under the limit.
    ("90071992547409.93", "1.000000000001"),  # More digits than a float has.
    ("12345678.91", "16234.567890123456"),
]


class ReturnedError(Exception):
    pass


def macros(sql, meta, reporting):
    """The macros of `currency.sql`, with as much of dbt as they use."""

    def give(value):
        raise ReturnedError(value)

    def returning(macro):
        def call(*arguments):
            try:
                return macro(*arguments)
            except ReturnedError as returned:
                return returned.args[0]

        return call

    jinja = Environment(extensions=["jinja2.ext.do"])
    jinja.globals |= {
        "return": give,
        "execute": True,
        "ref": lambda name: f"silver.{name}",
        "adapter": sql,
        "model": {"config": {"meta": meta}},
        "weir_reporting_currency": lambda: reporting,
        "weir_per_engine": lambda ours, spark: ours if sql is DUCKDB else spark,
        "weir_list": lambda columns, table: f"{table}.{sql.quote(*columns)}",
    }
    text = (files("lakeweir.transform.dbt") / "macros/currency.sql").read_text()
    found = {
        name: returning(lambda *arguments, name=name: getattr(module, f"raw_{name}")(*arguments))
        for name in re.findall(r"{% macro (\w+)", text)
    }
    module = jinja.from_string(text.replace("{% macro ", "{% macro raw_"), found).module
    return found


@pytest.fixture(params=["duckdb", "sail"])
def engine(request):
    if request.param == "sail":
        spark = request.getfixturevalue("sail").fresh()
        yield DATABRICKS, lambda text: spark.sql(text).to_pylist()
    else:
        with duckdb.connect() as connection:
            yield DUCKDB, lambda text: connection.sql(text).to_arrow_table().to_pylist()


@pytest.mark.parametrize("quoted", ["reporting_per_unit", "units_per_reporting"])
@pytest.mark.parametrize("code", ["JPY", "GBP", "KWD"])
def test_conversion_is_exact_and_the_check_allows_no_other_result(engine, quoted, code):
    sql, query = engine
    reporting = ReportingCurrency(code=code, rates="fx", quoted=quoted)
    seeded, unit = random.Random(1), Decimal(1).scaleb(-reporting.decimals)
    pairs = [(Decimal(amount), Decimal(rate)) for amount, rate in NASTY]
    pairs += [
        (Decimal(seeded.randrange(10**12)) / 100, Decimal(seeded.randrange(10**9, 10**15)) / 10**12)
        for _ in range(20)
    ]
    pairs += [(-amount, rate) for amount, rate in pairs]
    with localcontext(prec=80, rounding=ROUND_HALF_UP):
        exact = [(a / r if reporting.divides else a * r).quantize(unit) for a, r in pairs]
    values = ", ".join(f"({n}, '{a:f}', '{r:f}')" for n, (a, r) in enumerate(pairs))
    given = f"(values {values}) as given (n, amount, rate)"
    fx = (
        "select 'C' || cast(n as string) as currency, date '2026-04-02' as day, "
        f"cast(rate as decimal(27, 12)) as rate from {given}"
    )
    sales = (
        "select n, 'C' || cast(n as string) as currency, date '2026-04-06' as day, "
        f"cast(amount as decimal(27, 12)) as amount from {given}"
    )
    meta = {"converts": {"converted": "amount"}, "rate_for": "day"}
    converting = macros(sql, meta, reporting)["weir_convert"](f"({sales})")
    converting = converting.replace("silver.fx", f"({fx})")
    found = query(f"select converted from ({converting}) as fact order by n")
    assert [row["converted"] for row in found] == exact

    stated = ", ".join(
        f"({n}, {by}, '{v + by * unit:f}')" for n, v in enumerate(exact) for by in (-1, 0, 1)
    )
    fact = (
        "select sales.*, fx.rate as exchange_rate, fx.day as exchange_rate_day, off, "
        f"cast(said as decimal(18, {reporting.decimals})) as converted from ({sales}) as sales "
        f"join ({fx}) as fx on fx.currency = sales.currency "
        f"join (values {stated}) as stated (n, off, said) on stated.n = sales.n"
    )
    names = {"day": "day", "currency": "currency", "amount": "amount", "converted": "converted"}
    queries = Queries(SimpleNamespace(dialect=sql))
    check = queries.render("conversion", table="fact", reporting=reporting, **names)
    check = check.replace(f"{sql.quote('silver')}.{sql.quote('fx')}", f"({fx}) as fx")

    def faults(where):
        rows = query(check.replace(sql.quote("fact"), f"({fact} where {where}) as fact"))
        return {row["fault"]: row["records"] for row in rows}

    assert faults("off = 0") == {}
    assert faults("off <> 0") == {"amount": 2 * len(pairs)}
