import pytest

from lakeweir.transform.catalog.shapes import Flow, Shape
from lakeweir.transform.catalog.tracing import UntraceableError, trace

KNOWN = {
    table: Shape(table=table, name=table, kind="model", columns=dict.fromkeys(columns, Flow()))
    for table, columns in {"s.t": "abc", "s.u": "ad", "s.odd": ["x y", 'q"']}.items()
}


def flows(sql, dialect="duckdb"):
    """`=` leads a copy's sources."""
    return {
        name: "=" * flow.is_copy + " ".join(sorted(f"{t[2:]}.{c}" for t, c in flow.sources))
        for name, flow in trace(sql, dialect, KNOWN).items()
    }


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        (
            'select A, cast(b as text) as x, (c) from "db"."s"."T"',
            {"a": "=t.a", "x": "=t.b", "c": "=t.c"},
        ),
        ("with w as (select * exclude (b) from s.t) select * from w", {"a": "=t.a", "c": "=t.c"}),
        ("select * replace (a || d as a) from s.u", {"a": "u.a u.d", "d": "=u.d"}),
        ("select * from s.odd", {"x y": "=odd.x y", 'q"': '=odd.q"'}),
        ("select count(*) as n, 'k' as k, max(a) as m from s.t", {"n": "", "k": "", "m": "t.a"}),
        ("select coalesce(a, b, 'none') as x from s.t", {"x": "=t.a t.b"}),
        ("select coalesce(a, upper(b)) as x from s.t", {"x": "t.a t.b"}),
        ("select case when a like 'x%' then 1 end as x from s.t", {"x": "t.a"}),
        ("select a || b as x, x || c as y from s.t", {"x": "t.a t.b", "y": "t.a t.b t.c"}),
        ("select a, d from s.t full join s.u using (a)", {"a": "=t.a u.a", "d": "=u.d"}),
        ("select b from s.t union select d from s.u union all select null", {"b": "=t.b u.d"}),
        ("(select b from s.t) union all (select d || '' from s.u)", {"b": "t.b u.d"}),
        (
            "select a, b from s.t union all by name select d, a from s.u",
            {"a": "=t.a u.a", "b": "=t.b", "d": "=u.d"},
        ),
        ("select b from s.t except select d from s.u", {"b": "=t.b"}),
        (
            "select lag(a) over w as x from s.t window w as (partition by c order by b)",
            {"x": "t.a t.b"},
        ),
        ("select (select max(d || t.b) from s.u) as x from s.t", {"x": "t.b u.d"}),
        ("select a.field as x from s.t", {"x": "t.a"}),
        ("select list_transform(a, e -> e || b) as x from s.t", {"x": "t.a t.b"}),
        ("with w(x, y) as (select d, a from s.u) select x from w", {"x": "=u.d"}),
        ("select x from s.u as v(y, x)", {"x": "=u.d"}),
        ("select a from s.u as v(d, a)", {"a": "=u.d"}),
        ("select e from s.t, unnest(b) as v(e)", {"e": "t.b"}),
        ("select e from s.t, lateral (select c as e) as v", {"e": "t.c"}),
        ("select n from (values (1), (2)) as v(n)", {"n": ""}),
        ("select n from generate_series(1, 3) as v(n)", {"n": ""}),
        ("select * from s.u semi join s.t on t.a = u.a", {"a": "=u.a", "d": "=u.d"}),
        ("with t as (select d as a from s.u) select a from t", {"a": "=u.d"}),
    ],
)
def test_a_column_is_traced_to_all_that_goes_into_it(sql, expected):
    assert flows(sql) == expected


def test_databricks_is_read_in_its_own_dialect():
    sql = "select * except (a, b, c) from `cat`.`s`.`t` lateral view explode(b) v as e"
    assert flows(sql, "databricks") == {"e": "t.b"}


@pytest.mark.parametrize(
    ("sql", "columns"),
    [
        ("select from where", ()),
        ("select a from other.place", ("a",)),
        ("select * from read_csv('x.csv')", ()),
        ("select nowhere as x from s.t", ("x",)),
        ("select columns('a.*') from s.t", ()),
        ("select * like 'a%' from s.t", ()),
        ("select to_json(u) as x from s.u", ("x",)),
        ("select struct_pack(u.*) as x from s.u", ("x",)),
        ("select #2 as x from s.t", ("x",)),
        ("select concat(*columns(*)) as x from s.t", ("x",)),
        ("select * from s.t pivot (sum(a) for b in ('x'))", ()),
        ("with recursive r as (select a from s.t union select a from r) select a from r", ("a",)),
        ("select a, b from s.t union select a from s.u", ("a", "b")),
        ("select * from s.t, s.u", ()),
        ("select a from s.t; select d from s.u", ()),
    ],
)
def test_what_cannot_be_followed_is_refused_and_never_guessed(sql, columns):
    with pytest.raises(UntraceableError) as raised:
        flows(sql)
    assert raised.value.columns == columns
