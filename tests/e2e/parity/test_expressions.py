"""Conditions and `compute`, on awkward values, on DuckDB and on Apache Spark."""

import random
from contextlib import closing
from datetime import date, datetime
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lakeweir.core.dialect import DATABRICKS, DUCKDB
from lakeweir.project.rules.entities import Entity
from lakeweir.transform.silver.expressions import expression, overflows

TEXTS = ["Straße", "ΟΔΟΣ", "İz", "a\\b", "it's", "${x}", "\u00a0a b\u2003", "a\nb", "😀é", "%", ""]
# name: (its rules, its type, its values)
COLUMNS = {
    "t": ("text", pa.string(), TEXTS),
    "u": ("text", pa.string(), TEXTS),
    "n": ("integer", pa.int64(), [0, 1, -1, 2, -3, 7, 15, 2**31, 2**63 - 1, -(2**63)]),
    "m": (
        "decimal",
        pa.decimal128(18, 2),
        ["0", "0.05", "-0.05", "1.25", "-7", "19.99", "123456789.01", "9999999999999999.99"],
    ),
    "p": (
        {"type": "decimal", "scale": 3},
        pa.decimal128(18, 3),
        ["0", "0.001", "-2.5", "3", "999999.999", "-999999999999999.999"],
    ),
    "r": (
        {"type": "decimal", "scale": 12},
        pa.decimal128(27, 12),
        ["0", "0.000000000001", "-0.333333333333", "200.01", "999999999999999.999999999999"],
    ),
    "b": ("boolean", pa.bool_(), [True, False]),
    "d": ("date", pa.date32(), [date(2026, 1, 31), date(2024, 2, 29), date(1999, 12, 31)]),
    "s": (
        "timestamp",
        pa.timestamp("us", "UTC"),
        [datetime.fromisoformat(t) for t in ("2026-01-31T00:00Z", "2026-03-29T01:30:00.25Z")],
    ),
}
EXPRESSIONS = [
    *("n + n", "n - 1", "n * n", "-n", "abs(n)", "n % 2", "7 % n", "n % -1", "n / 3", "1 / n"),
    *("m + p", "m - r", "m + n", "m * 2", "m * 1.5", "m * n", "m * p", "m * p * p", "m * r"),
    *("n * p", "n * r", "r * r", "r * r + m", "(m + p) * p", "m * r - p * r", "-m * sign(p)"),
    *("m / p", "m / r", "r / m", "r / n", "m / p * 100", "m / p / p", "m % p", "n % m", "r % m"),
    *("round(m)", "round(m, 1)", "round(m, 5)", "round(m, -1)", "round(m, 2) * p", "round(n, -1)"),
    *("round(m * r, 2)", "round(m / r, 2)", "round(n, 2)", "abs(m) - abs(p)", "sign(r)"),
    *("coalesce(m, 0) - coalesce(p, 0)", "coalesce(n, r) * r", "nullif(m, p)", "nullif(n, 0)"),
    *("greatest(m, p, n)", "least(m, r)", "m = p", "m * n < r", "m between p and r"),
    *("n in (1, 2.0, null)", "case when b then 1 else -1 end * m", "case n when 1 then m end"),
    *("case when n < 100 and n > -100 then n * n else 0 end", "coalesce(m, n * n)"),
    *("upper(t)", "lower(t)", "trim(t)", "ltrim(t)", "rtrim(t)", "trim(t, 'ab')", "length(t)"),
    *("left(t, 2)", "left(t, -1)", "left(t, n % 9)", "right(t, 2)", "right(t, -1)", "right(t, 0)"),
    *("substring(t, 2)", "substring(t, 2, 2)", "substring(t, 0, 2)", "substring(t, -2, 1)"),
    *("substring(t, 3, -2)", "substring(t, n % 9, 3)", "substring(t, -9, 7)", "substring(t, 0)"),
    *("replace(t, u, 'x')", r"replace(t, '\', '$1')", "t || u", "t || n || m || b || d || s"),
    *(
        "t < u",
        "greatest(t, u)",
        r"t = 'a\b'",
        "t = 'it''s'",
        "t = '${x}'",
        "t in ('{{ 1 }}', '%')",
    ),
    *("t like 'a_b'", "t like u", "t not like '%e'", "t ilike 'STRA%'", "t ilike u"),
    *("starts_with(t, u)", "ends_with(t, u)", "t is distinct from u", "b is not true", "not b"),
    *("cast(r as text)", "cast(m * p as text)", "cast(m / p as text)", "cast(s as text)"),
    *("d + 1", "d - 30", "d + interval 1 month", "s - interval 90 minute", "s + interval (2) day"),
    *("cast(d + interval 1 day as text)", "cast(s as date) = d", "s > d", "coalesce(d, s)"),
    *("d > '2026-01-01'", "s < '2026-03-29 01:30:00'", "s < '2026-03-29T02:00:00+02:00'"),
    *("d = '2026-01-31 10:00:00'", "s >= timestamp '2026-01-31 00:00:00'", "d < date '2025-01-01'"),
    *("m + m", "m - 0.01", "m / 4", "interval 1 day + d", "d - interval (n % 9) day"),
    *(
        "substring(t, n % 9, n % 5)",
        "substring(t, -2, -2)",
        "substring(t, 9, -7)",
        "substring(t, -9)",
    ),
    *("t not ilike 'οδοσ'", "s = timestamp '2026-01-31 01:00+01:00'", "s > '2026-01-31T00'"),
    *("year(d) * 100 + month(s)", "day(s)", "year(d) * m"),
]
ENTITY = Entity.model_validate(
    {"key": "t", "columns": {name: rules for name, (rules, _, _) in COLUMNS.items()}}
)


def awkward_rows():
    chance, columns = random.Random(1), {"id": range(1500)}
    for name, (_, kind, values) in COLUMNS.items():
        typed = [*map(Decimal, values)] if pa.types.is_decimal(kind) else values
        columns[name] = pa.array(chance.choices([*typed, None], k=1500), kind)
    return pa.table(columns)


def select(sql):
    """Each expression's value, and whether it overflows. One statement is quicker than many."""
    columns = (
        f"{expression(sql, source, ENTITY)} as value_{n}, "
        f"{overflows(sql, source, ENTITY) or 'false'} as fails_{n}"
        for n, source in enumerate(EXPRESSIONS)
    )
    return f"select id, {', '.join(columns)} from given"


def as_text(row):
    return [str(v.replace(tzinfo=None) if isinstance(v, datetime) else v) for v in row.values()]


@pytest.fixture(scope="module")
def results(spark, tmp_path_factory):
    rows, file = awkward_rows(), tmp_path_factory.mktemp("expressions") / "rows.parquet"
    pq.write_table(rows, file)
    spark = spark.fresh()
    spark.sql(f"create temporary view given as select * from parquet.`{file}`")
    with closing(duckdb.connect()) as laptop:
        laptop.execute("set timezone = 'UTC'")
        laptop.execute("create table given as select * replace (s::timestamp as s) from rows")
        ours = laptop.sql(select(DUCKDB)).to_arrow_table()
    return rows.to_pylist(), ours.sort_by("id"), spark.sql(select(DATABRICKS)).sort_by("id")


@pytest.mark.parametrize("n", range(len(EXPRESSIONS)), ids=EXPRESSIONS)
def test_an_expression_has_one_value_on_both_engines(results, n):
    rows, ours, theirs = results
    columns = [f"value_{n}", f"fails_{n}"]
    answers = (map(as_text, table.select(columns).to_pylist()) for table in (ours, theirs))
    differing = [(a, b, row) for a, b, row in zip(*answers, rows, strict=True) if a != b]
    assert differing[:3] == []
    assert ours[columns[0]].null_count < len(rows)
