"""Every version case in one history of two runs, on DuckDB and on Apache Spark.

The second run is incremental. Each key plays one case.
"""

from datetime import date

import pytest

from tests.e2e.parity.pair import Pair

RULES = """
source: s
entities:
  event:
    key: [id, part]
    version: seq
    deleted_when: op = 'D'
    currency: {code: GBP}
    columns:
      {id: text, part: text, seq: integer, op: text, day: date, amount: money, x: text, shop: text}
    parents: [{entity: shop, columns: shop}]
  shop:
    {kind: snapshot, key: id, columns: {id: text, size: text}}
"""
DAILY = """
{{ config(materialized='incremental', meta={
    'grain': 'day', 'table_reason': 'a test',
    'days': {'column': 'day', 'follows': {'event': 'day'}},
}) }}
select day, sum(amount) as amount from {{ ref('event') }} where id in ('late', 'moved', 'steady')
group by day
"""
# id, part, seq, op, day, amount, x, shop
FIRST = [
    "conflict,1,10,,,5.00",
    *("fallback,1,9,,,4.00", "fallback,1,10,,,5.00"),
    *("fixed,1,9,,,4.00", "fixed,1,10,,,5.00", "fixed,1,10,,,6.00"),
    "same,1,10,,,10.0",
    *("nulls,1,10,x,,1,", "nulls,1,10,,,1,x"),
    *("123-,456,1,,,1", "123,-456,1,,,2"),
    "keyless,,1,,,1",
    "gone,1,10,,,7",
    *("moved,1,1,,2026-06-01,3", "steady,1,1,,2026-03-11,1"),
    "child,1,1,,,1,,opens",
]
SECOND = [
    *("conflict,1,10,,,6.00", "fallback,1,10,,,6.00", "fixed,1,11,,,7.00", "same,1,10,,,10.00"),
    *("gone,1,11,D", "late,1,1,,2026-03-11,10", "moved,1,2,,2026-06-09,3"),
]
SHOPS = {1: "aba,A\nfilled,\n", 2: "aba,B\nfilled,5\nopens,1\n", 3: "aba,A\nfilled,5\nopens,1\n"}


@pytest.fixture(scope="module")
def pair(spark, tmp_path_factory):
    with Pair(spark, tmp_path_factory.mktemp("versions") / "laptop", RULES) as pair:
        pair.write("dbt/models/daily.sql", DAILY)
        for delivery, lines, days in (("1", FIRST, [1]), ("2", SECOND, [3, 2])):
            rows = "".join(line + "," * (7 - line.count(",")) + "\n" for line in lines)
            pair.drop("event", delivery, "id,part,seq,op,day,amount,x,shop\n" + rows)
            for day in days:
                pair.drop(
                    "shop", str(day), f"id,size\n{SHOPS[day]}", as_of=f"2026-06-0{day}T00:00Z"
                )
            pair.run(status=1)
        yield pair


def test_every_table_gate_and_check_is_the_same_after_each_run(pair):
    assert [compared.differences for compared in pair.runs] == [[], []]
    assert {"silver.event", "set_aside.event", "gold.daily"} <= pair.runs[-1].rows_of.keys()


def test_the_second_run_merged_and_replaced_only_some_days(pair):
    statements = "\n".join(pair.twin.stand_in.statements)
    assert "merge into silver.event " in statements
    assert "insert into `weir_test`.`gold`.`daily` replace where" in statements


CONFLICT = ["CONFLICTING_DUPLICATE"] * 2
# key: (its amount in Silver and whether that is stale, what became of its other rows)
OUTCOMES = {
    "conflict": ([], CONFLICT),
    "fallback": ([(4, True)], CONFLICT),
    "fixed": ([(7, False)], ["superseded", *CONFLICT]),
    "same": ([(10, False)], ["duplicate"]),
    "nulls": ([], CONFLICT),
    "123-": ([(1, False)], []),
    "123": ([(2, False)], []),
    "keyless": ([], ["MISSING_KEY"]),
    "gone": ([], ["superseded", "deleted"]),
    "child": ([(1, False)], []),
}


@pytest.mark.parametrize("key", OUTCOMES)
def test_a_key_ends_as_its_case_requires_on_spark(pair, key):
    current_state = pair.twin.rows(f"select amount, _is_stale from silver.event where id = '{key}'")
    others = pair.twin.rows(
        "select _delivery, _source_row, coalesce(_fault.reason, _disposition) "
        f"from set_aside.event where id = '{key}'"
    )
    assert (current_state, [fate for *_, fate in sorted(others)]) == OUTCOMES[key]


def test_a_late_row_and_a_moved_row_change_their_days_on_spark(pair):
    assert pair.twin.rows("select day, amount from gold.daily order by day") == [
        (date(2026, 3, 11), 11),
        (date(2026, 6, 9), 3),
    ]


def test_snapshots_give_their_intervals_on_spark(pair):
    assert pair.twin.rows(
        "select id, size, day(_valid_from), day(_valid_to) from silver.shop_history order by 1, 3"
    ) == [
        *(("aba", "A", 1, 2), ("aba", "B", 2, 3), ("aba", "A", 3, None)),
        *(("filled", None, 1, 2), ("filled", "5", 2, None)),
        ("opens", "1", 2, None),
    ]
