"""One history in three runs. Each key plays one case, and each test reads the run that it needs."""

from datetime import date

import pytest

from tests.lakehouse import Lakehouse

RULES = """
source: s
entities:
  event:
    key: id
    version: ts
    deleted_when: op = 'D'
    currency: {code: GBP}
    columns:
      id: text
      ts: timestamp
      op: text
      amount: {type: money, required: true}
      x: text
      y: text
      fee: money
  pair:
    key: [a, b]
    columns: {a: text, b: text, rowid: text}  # It hides DuckDB's own, and is empty.
  parent:
    key: id
    columns: {id: text, size: integer}
  child:
    key: id
    columns: {id: text, parent_id: text, other_id: text}
    parents:
      - {entity: parent, columns: parent_id}
      - {entity: parent, columns: other_id, missing: keep}
  sale:
    key: id
    version: ts
    currency: {code: GBP}
    columns: {id: text, ts: integer, day: date, amount: money}
  export:
    {key: id, version: _as_of, columns: {id: text, status: text}}
  shared_line:
    {kind: lines, files_overlap: true, columns: {item: text, qty: integer}}
  own_line:
    {kind: lines, files_overlap: false, columns: {item: text, qty: integer}}
"""
DAILY = """
{{ config(materialized='table', meta={
    'grain': ['day'], 'table_reason': 'a test',
    'sums': {'table': 'sale', 'by': ['day'], 'rows': 'sales', 'amounts': ['amount']},
}) }}
select day, count(*) as sales, sum(amount) as amount from {{ ref('sale') }} group by day
"""


def events(*lines):
    rows = (line.replace("@", "2026-06-09 ") for line in lines)
    return "id,ts,op,amount,x,y,fee\n" + "".join(
        row + "," * (6 - row.count(",")) + "\n" for row in rows
    )


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    root = tmp_path_factory.mktemp("versions")
    house = Lakehouse(root / "live", RULES)
    house.write("dbt/models/daily.sql", DAILY)
    first = events(
        *("conflict,@10:00,,5.00", "fallback,@09:00,,4.00", "fallback,@10:00,,5.00"),
        *("same,@10:00,,10.0", "nulls,@10:00,,1,x,", "nulls,@10:00,,1,,x", "gone,@10:00,,7"),
        *("repaired,@09:00,,1", "repaired,@10:00,,oops", "undated,@09:00,,1", "undated,soon,,2"),
        *("dismissed,@09:00,,1", "dismissed,,,2", "late,@12:00,,2"),
        *("smudged,@09:00,,1", "smudged,soon,,1,,,oops"),
        *("disputed,@09:00,,1", "disputed,@09:00,,2", "disputed,@10:00,,3", "disputed,soon,,2"),
    )
    house.drop("event", "1", first)
    house.drop("event", "old", events("kept,@10:00,,1", "dropped,@10:00,,1"))
    house.drop("event", "early-fix", events("early_kept,@10:00,,2"), supersedes="late-original")
    house.drop("pair", "1", "a,b,rowid\n123-,456,\n123,-456,\n,9,no key\n")
    house.drop("parent", "bad", "id,size\nbroken,x\n")
    house.drop("parent", "doomed", "id,size\nretired,1\n")
    children = "early,late,\norphan,broken,\nfree,,nobody\nbereft,retired,\n"
    house.drop("child", "1", "id,parent_id,other_id\n" + children)
    house.drop(
        "sale", "1", "id,ts,day,amount\na,1,2026-06-09,5\nb,1,2026-03-11,1\nc,1,2026-06-01,3\n"
    )
    for entity in ("shared_line", "own_line"):
        house.drop(entity, "1", "item,qty\npen,1\npen,1\nink,2\n")
    house.drop("export", "1", "id,status\nold,paid\nnew,due\ntie,a\n", as_of="2026-06-02T00:00Z")
    house.run_dirty("SUPERSEDES_UNKNOWN")
    after_one = house.copy_to(root / "1")

    second = events(
        *("conflict,@10:00,,6.00", "fallback,@10:00,,6.00", "same,@10:00,,10.00", "gone,@11:00,D"),
        *("repaired,@10:00,,2", "undated,@08:00,,2", "late,@11:00,,1"),
    )
    house.drop("event", "2", second)
    house.drop("event", "fix", events("kept,@10:00,,2"), supersedes="old")
    house.drop("event", "late-original", events("early_kept,@10:00,,1", "early_dropped,@10:00,,1"))
    house.drop("pair", "2", "a,b,rowid\n123-,456,\n")
    house.drop("parent", "2", "id,size\nlate,1\n")
    house.drop("sale", "2", "id,ts,day,amount\nd,1,2026-03-11,10\nc,2,2026-06-09,3\n")
    for entity in ("shared_line", "own_line"):
        house.drop(entity, "2", "item,qty\npen,1.0\npen,1\npen,1\ncap,1\n")
    house.drop("export", "2", "id,status\nold,due\nonly,due\n", as_of="2026-06-01T00:00Z")
    house.drop("export", "3", "id,status\nnew,paid\n", as_of="2026-06-03T00:00Z")
    house.drop("export", "4", "id,status\ntie,b\n", as_of="2026-06-02T01:00+01:00")
    house.run_dirty()
    after_two = house.copy_to(root / "2")

    house.drop("event", "3", events("fallback,@11:00,,7.00"))
    for decision in (
        ("quarantine", "resolve", "event", "--delivery", "2", "--row", "2"),
        ("quarantine", "resolve", "event", "--cause", "missing_required"),
        ("delivery", "retire", "parent", "doomed"),
        ("delivery", "retire", "event", "fix"),
    ):
        assert house.weir(*decision, "--reason", "a test").status == 0
    house.run_dirty()
    return {1: after_one, 2: after_two, 3: house}


def current_state(house, key):
    return house.rows(f"select amount, _is_stale from silver.event where id = '{key}'")


def set_aside(house, key, entity="event"):
    rows = house.rows(
        f"select coalesce(_fault.reason, _disposition) from set_aside.{entity} "
        f"where id = '{key}' order by _delivery, _source_row"
    )
    return [outcome for (outcome,) in rows]


def test_two_values_at_one_version_are_both_quarantined_and_the_key_leaves(runs):
    assert current_state(runs[1], "conflict") == [(5, False)]
    assert current_state(runs[2], "conflict") == []
    assert set_aside(runs[2], "conflict") == ["CONFLICTING_DUPLICATE"] * 2


def test_a_row_that_conflicts_later_gets_its_raw_record_too(runs):
    raw = runs[2].value(
        "select raw_record from silver.quarantine where _delivery = '1' and _source_row = 2"
    )
    assert raw == '{"amount":"5.00","id":"conflict","ts":"2026-06-09 10:00"}'


def test_an_older_valid_version_stands_stale_behind_a_conflict(runs):
    assert current_state(runs[2], "fallback") == [(4, True)]


def test_a_newer_version_stands_fresh_and_the_conflict_stays_quarantined(runs):
    assert current_state(runs[3], "fallback") == [(7, False)]
    assert set_aside(runs[3], "fallback") == ["superseded", *["CONFLICTING_DUPLICATE"] * 2]


def test_resolving_one_side_of_a_conflict_lets_the_other_stand(runs):
    assert current_state(runs[3], "conflict") == [(5, False)]
    assert set_aside(runs[3], "conflict") == ["retired"]


def test_two_spellings_of_one_amount_are_a_duplicate_and_the_first_is_current(runs):
    assert runs[2].rows("select amount, _delivery from silver.event where id = 'same'") == [
        (10, "1")
    ]
    assert set_aside(runs[2], "same") == ["duplicate"]


def test_a_value_that_moves_between_columns_is_a_conflict(runs):
    assert set_aside(runs[1], "nulls") == ["CONFLICTING_DUPLICATE"] * 2


def test_compound_keys_that_concatenate_alike_are_two_keys(runs):
    assert runs[2].rows("select a, b from silver.pair order by a") == [
        ("123", "-456"),
        ("123-", "456"),
    ]


def test_a_null_in_a_compound_key_is_quarantined_once_however_often_it_runs(runs):
    query = "select reason, column_name from silver.quarantine where entity = 'pair'"
    assert [house.rows(query) for house in runs.values()] == [[("MISSING_KEY", "a")]] * 3


def test_a_bare_delete_marker_removes_its_key_and_quarantines_nothing(runs):
    assert current_state(runs[2], "gone") == []
    assert set_aside(runs[2], "gone") == ["superseded", "deleted"]


def test_an_older_version_that_arrives_later_does_not_win(runs):
    assert current_state(runs[2], "late") == [(2, False)]


def test_a_bad_row_keeps_its_key_stale_until_it_is_sent_again(runs):
    assert current_state(runs[1], "repaired") == [(1, True)]
    assert current_state(runs[2], "repaired") == [(2, False)]


def test_an_unreadable_version_keeps_its_key_stale_until_a_valid_row_agrees_with_it(runs):
    assert current_state(runs[1], "undated") == [(1, True)]
    assert current_state(runs[2], "undated") == [(1, False)]


def test_an_unreadable_value_does_not_agree_with_an_empty_one(runs):
    assert [current_state(house, "smudged") for house in runs.values()] == [[(1, True)]] * 3


def test_a_row_in_conflict_does_not_vouch_for_one_with_an_unreadable_version(runs):
    assert current_state(runs[1], "disputed") == [(3, True)]


def test_a_missing_version_keeps_its_key_stale_until_it_is_resolved(runs):
    assert current_state(runs[2], "dismissed") == [(1, True)]
    assert current_state(runs[3], "dismissed") == [(1, False)]


@pytest.mark.parametrize("order", ["", "early_"])
def test_a_correction_retires_all_that_it_supersedes_whichever_comes_first(runs, order):
    keys = f"('{order}kept', '{order}dropped')"
    assert runs[2].rows(f"select id, amount from silver.event where id in {keys}") == [
        (f"{order}kept", 2)
    ]
    assert runs[2].value(f"select count(*) from bronze.event where id in {keys}") == 3


def test_a_superseded_delivery_stays_retired_when_its_successor_is(runs):
    assert current_state(runs[3], "kept") == []
    assert set_aside(runs[3], "kept") == ["retired", "retired"]


def test_a_child_that_came_before_its_parent_is_released_by_itself(runs):
    assert set_aside(runs[1], "early", "child") == ["PARENT_MISSING"]
    assert set_aside(runs[2], "early", "child") == []
    assert runs[2].rows("select id from silver.child order by id") == [
        ("bereft",),
        ("early",),
        ("free",),
    ]


def test_a_child_of_a_quarantined_parent_says_so(runs):
    assert set_aside(runs[3], "orphan", "child") == ["PARENT_QUARANTINED"]


def test_a_child_goes_to_quarantine_when_its_parent_is_retired(runs):
    assert set_aside(runs[3], "bereft", "child") == ["PARENT_MISSING"]


def test_a_missing_parent_that_may_be_kept_only_warns(runs):
    query = "select distinct status, failing from ops.dq_results"
    assert runs[3].rows(f"{query} where check_name = 'other_id_in_parent'") == [("WARN", 1)]


def test_a_late_row_changes_its_day_and_a_moved_row_changes_both_of_its_days(runs):
    query = "select day, sales, amount from gold.daily order by day"
    march, first, ninth = date(2026, 3, 11), date(2026, 6, 1), date(2026, 6, 9)
    assert runs[1].rows(query) == [(march, 1, 1), (first, 1, 3), (ninth, 1, 5)]
    assert runs[2].rows(query) == [(march, 2, 11), (ninth, 2, 8)]


def test_the_delivery_that_is_as_of_the_latest_time_wins_whenever_it_came(runs):
    rows = runs[2].rows("select id, status, day(_as_of) from silver.export order by id")
    assert rows == [("new", "paid", 3), ("old", "paid", 2), ("only", "due", 1)]
    assert set_aside(runs[2], "tie", "export") == ["CONFLICTING_DUPLICATE"] * 2


def test_repeats_in_a_file_are_real_and_lines_that_files_share_count_once(runs):
    query = "select item, count(*) from silver.{} group by item order by item"
    assert runs[2].rows(query.format("shared_line")) == [("cap", 1), ("ink", 1), ("pen", 3)]
    assert runs[2].rows(query.format("own_line")) == [("cap", 1), ("ink", 1), ("pen", 5)]


def test_decisions_and_history_survive_the_loss_of_the_database(runs, tmp_path):
    house = runs[3].copy_to(tmp_path / "lost")
    (house.root / ".weir/warehouse.duckdb").unlink()
    house.run_dirty()
    schemas = ("bronze", "silver", "set_aside", "gold")
    assert house.contents(*schemas) == runs[3].contents(*schemas)
    assert house.value("select count(distinct run_id) from ops.pipeline_runs") == 4
    assert house.value("select count(*) from ops.decisions") == 4
