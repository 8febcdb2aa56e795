import re
from contextlib import closing

import duckdb
import pytest

from lakeweir.project.rules.expressions import parse_expression

TYPES = {
    "name": "text",
    "qty": "integer",
    "amount": "money",
    "paid": "boolean",
    "due": "date",
    "seen": "timestamp",
}
ROW = (
    "select 'a' as name, 1 qty, 1.5 amount, true paid, date '2026-06-09' due, now()::timestamp seen"
)


@pytest.mark.parametrize(
    ("text", "family"),
    [
        ("QTY * -amount / 2 -- half", "number"),
        ("round(abs(amount), 1) + length(name) + year(due)", "number"),
        ("upper(trim(name)) || left(name, 2) || cast(qty as text)", "text"),
        ("replace(substring(name, 1, 2), 'a', 'b')", "text"),
        ("case when paid then 'yes' when qty > 0 then null else 'no' end", "text"),
        ("case name when 'a' then 1 else amount end", "number"),
        ("coalesce(nullif(qty, 0), amount)", "number"),
        ("not paid and (name ilike 'c%' or name in ('a', 'b')) and qty is not null", "boolean"),
        ("name not like 'a%' and starts_with(name, 'b') and paid is true", "boolean"),
        ("due between '2026-01-01' and date '2026-12-31'", "boolean"),
        ("seen < due + interval 1 day and seen > '2026-06-09 14:05:00'", "boolean"),
        ("paid is distinct from (qty > 0)", "boolean"),
        ("cast(seen as date) - 1", "time"),
        ("null", None),
    ],
)
def test_portable_sql_is_accepted_and_runs(text, family):
    expression = parse_expression(text, TYPES)
    assert expression.family == family
    with closing(duckdb.connect()) as engine:
        engine.execute(f"select {expression.tree.sql('duckdb')} from ({ROW})")


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("qty >", "is not a SQL expression"),
        ("name = 'open", "is not a SQL expression"),
        ("", "is not one SQL expression"),
        ("true; drop table x", "is not one SQL expression"),
        ("amout > 0", "no column amout; did you mean 'amount'?"),
        ('name = "GBP"', "text goes in 'single quotes'"),
        ("other.qty > 0", "no column other.qty"),
        ("qty in (select 1)", "is not supported in rules"),
        ("seen < now()", "is not supported in rules"),
        ("sum(amount) > 0", "is not supported in rules"),
        ("cast(amount as integer)", "could round or fail"),
        ("cast(name as date)", "could fail; declare the column as a date"),
        (r"name like 'a\_'", "read a backslash in `like` differently"),
        ("amount < 1e3", "would be a float"),
        ("seen - due", "differs between the engines"),
        ("name > 1", "uses text as a number"),
        ("name + name", "uses text as a number"),
        ("qty in (1, 'x')", "uses text as a number"),
        ("case when paid then 1 else name end", "uses text as a number"),
        ("paid = 1", "mixes boolean and number"),
        ("paid = 'maybe'", "mixes boolean and text"),
        ("due > 2026-06-09", "mixes number and time"),
        ("case when qty then 1 end", "mixes boolean and number"),
        ("due > '09/06/2026'", "'09/06/2026' is not a time"),
        ("due > date '2026-02-30'", "is not a time"),
        ("due = name", "name is not a time"),
        ("paid and qty", "needs boolean, and qty is number"),
        ("upper(qty)", "needs text, and qty is number"),
        ("qty like '1%'", "needs text, and qty is number"),
        ("abs(name)", "needs number, and name is text"),
        ("year(name)", "needs time, and name is text"),
    ],
)
def test_sql_that_could_fail_or_differ_between_engines_is_refused(text, why):
    with pytest.raises(ValueError, match=re.escape(why)):
        parse_expression(text, TYPES)
