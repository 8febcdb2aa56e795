"""One history through the real dbt-databricks adapter, on Sail's Delta tables."""

import re
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

import pyarrow.parquet as pq
import pytest

from lakeweir.pipeline.export import export_as_checked
from lakeweir.pipeline.state.history import CurrentState, read_current_state
from tests import shop
from tests.e2e.parity.twin import Twin, amid_a_backlog
from tests.lakehouse import Lakehouse

JUNE_2 = date(2026, 6, 2)
RULES = shop.RULES.replace("version: seq", "version: seq\n    deleted_when: item = 'void'")
MODELS = {
    "fct_sale": """
        {{ config(materialized='incremental', meta={
            'grain': 'id', 'table_reason': 'a test',
            'days': {'column': 'day', 'follows': {'sale': 'day'}},
            'mirrors': {'table': 'sale', 'key': 'id', 'amounts': 'amount'},
        }) }}
        select id, day, amount, currency, '{{ invocation_id }}' as _run_id from {{ ref('sale') }}
    """,
    "large_sale": """
        {{ config(materialized='incremental', meta={'grain': 'id', 'table_reason': 'a test'}) }}
        select id, amount < 4 as _remove from {{ ref('sale') }}
    """,
    "takings": """
        {{ config(materialized='table', meta={'grain': 'currency', 'table_reason': 'a test'}) }}
        select currency, sum(amount) as amount from {{ ref('sale') }} group by currency
    """,
    # Its columns, and the view's query, differ once a second delivery has come.
    "changing": """
        {{ config(materialized='table', meta={'grain': 'n', 'table_reason': 'a test'}) }}
        {% set later = "select 1 from " ~ ref('sale') ~ " where id = 'd'" %}
        select 1 as n {% if execute and run_query(later) %}, 2 as m{% endif %}
    """,
    "all_of_it": "{{ config(meta={'grain': 'n'}) }} select * from {{ ref('changing') }}",
    "stamped": """
        {{ config(meta={'grain': 'id'}) }}
        select id, '{{ invocation_id }}' as _run_id from {{ ref('sale') }}
    """,
}
QUERIES = {
    "silver": "select id, amount from silver.sale order by id",
    "set_aside": "select id, seq, _disposition, _is_pending from set_aside.sale order by id, seq",
    "fact": "select id, day, amount, _run_id from gold.fct_sale order by id",
    "large": "select id from gold.large_sale order by id",
    "takings": "select amount from gold.takings",
    "all_of_it": "select * from gold.all_of_it",
    "stamped": "select distinct _run_id from gold.stamped",
}


@dataclass(frozen=True)
class After:
    current_state: CurrentState
    statements: list
    rows: dict

    @property
    def problems(self):
        return [(r.check_name, r.cause) for r in self.current_state.ladder if r.is_problem]

    def sent(self, pattern):
        """The statements that match, each on one line and without comments, quotes or catalog."""
        noise = r"(?s)/\*.*?\*/|-- [^\n]*|`weir_test`\.|`"
        plain = (re.sub(noise, "", sql) for sql in self.statements)
        lines = (" ".join(sql.split()) for sql in plain)
        return [line for line in lines if re.search(pattern, line)]


def run(twin, *, has_more=False):
    before = len(twin.stand_in.statements)
    with twin.pipeline() as pipeline:
        (amid_a_backlog(pipeline) if has_more else pipeline).run()
    rows = {name: twin.rows(query) for name, query in QUERIES.items()}
    return After(read_current_state(twin.lake), twin.stand_in.statements[before:], rows)


@pytest.fixture(scope="module")
def twin(sail, tmp_path_factory):
    with closing(Twin(sail, tmp_path_factory.mktemp("delta"))) as twin:
        yield twin


@pytest.fixture(scope="module")
def runs(twin):
    house = Lakehouse(twin.layout.root, RULES)
    for name, sql in MODELS.items():
        house.write(f"dbt/models/{name}.sql", sql)

    def sell(delivery, *lines):
        house.drop("sale", delivery, shop.HEADER + "".join(f"{line},GBP\n" for line in lines))

    sell("1", "a,1,2026-06-01,pen,9", "b,1,2026-06-01,ink,2.50", "c,1,2026-06-03,pen,4")
    first = run(twin)
    sell("2", "a,2,2026-06-02,pen,3", "b,2,2026-06-01,void,", "d,1,2026-06-02,ink,7")
    merged = run(twin, has_more=True)
    sell("3", "a,3,2026-06-02,pen,5000", "e,1,2026-06-03,ink,8")
    refused = run(twin)
    assert house.weir("delivery", "retire", "sale", "3", "--reason", "a test").status == 0
    runs = {"first": first, "merged": merged, "refused": refused, "fixed": run(twin)}
    sell("4", "a,4,2026-06-02,pen,4", "c,2,2026-06-03,pen,3")
    return runs | {"updated": run(twin)}


def test_a_first_load_goes_through_copy_into_and_climbs_the_ladder(runs):
    first = runs["first"]
    assert sum(sql.startswith("copy into") for sql in first.statements) == 1
    assert first.rows["silver"] == [("a", 9), ("b", Decimal("2.50")), ("c", 4)]
    assert {result.status for result in first.current_state.ladder if result.expected} == {"PASS"}


def test_an_incremental_merge_updates_inserts_and_removes(runs):
    merged = runs["merged"]
    assert merged.rows["silver"] == [("a", 3), ("c", 4), ("d", 7)]
    assert merged.rows["set_aside"] == [
        ("a", 1, "superseded", False),
        ("b", 1, "superseded", False),
        ("b", 2, "deleted", False),
    ]
    assert merged.sent("^merge into silver.sale ")


def test_a_gold_row_that_is_marked_for_removal_deletes_its_match(runs):
    assert runs["first"].rows["large"] == [("a",), ("c",)]
    assert runs["merged"].rows["large"] == [("c",), ("d",)]
    assert runs["updated"].rows["large"] == [("a",), ("d",)]


def test_only_the_touched_days_are_replaced(runs):
    *_, untouched = runs["first"].rows["fact"]
    a, c, d = runs["merged"].rows["fact"]
    assert (a[:3], c, d[:3]) == (("a", JUNE_2, 3), untouched, ("d", JUNE_2, 7))


def test_a_merge_names_the_range_that_it_touches(runs):
    merged = runs["merged"]
    (silver,) = merged.sent("^merge into silver.sale ")
    set_aside, settled = merged.sent("^merge into set_aside.sale ")
    (by_grain,) = runs["updated"].sent("^merge into gold.large_sale ")
    (by_day,) = merged.sent("^insert into gold.fct_sale ")
    assert "and published._delivery in ('1', '2') when" in silver
    assert all("and known._delivery in ('1', '2') when" in sql for sql in (set_aside, settled))
    assert "and (published.id between cast('a' as string) and cast('d' as string)) when" in by_grain
    assert "where (day in (date '2026-06-01', date '2026-06-02') or day is null)" in by_day
    (later,) = runs["fixed"].sent("^merge into silver.sale ")
    assert "published._delivery in ('1', '2', '3')" in later


def test_an_untouched_entity_sends_no_statement(runs):
    """It is named only in the batch's lists, the quarantine's view and a backlog's ladder."""
    item = r"\b(bronze|staging|silver|set_aside)\.item"
    about_item = rf"^(?!create or replace (view silver.quarantine|table batch\.)).*{item}"
    assert runs["first"].sent(about_item)
    assert runs["merged"].sent(about_item) == []
    assert {sql.split()[0] for sql in runs["refused"].sent(about_item)} <= {"select", "with"}


def test_dbt_describes_nothing_twice_and_each_thread_asks_for_the_batch_at_most_once(runs):
    described = runs["merged"].sent(r"(?i)^describe")
    assert len(described) == len(set(described)) > 5
    asked = Counter(runs["merged"].sent(r"^select [^(]* from batch\.|from batch.touched as"))
    assert 1 <= max(asked.values()) <= 4


def test_a_table_or_view_that_keeps_its_shape_is_not_replaced_and_so_keeps_its_labels(runs):
    merged = runs["merged"]
    assert merged.sent(r"^create or replace \w+ (gold.takings|staging.sale|ops.decisions) ") == []
    assert (runs["first"].rows["takings"], merged.rows["takings"]) == ([(15.5,)], [(14,)])


def test_a_table_with_other_columns_and_a_view_with_another_query_are_replaced(runs):
    first, merged = runs["first"].rows, runs["merged"].rows
    assert (first["all_of_it"], merged["all_of_it"]) == ([(1,)], [(1, 2)])
    assert first["stamped"] != merged["stamped"]


def test_while_more_batches_follow_the_layers_are_still_checked(runs):
    ladder = runs["merged"].current_state.ladder
    checked = {(r.rung, r.check_name): (r.expected, r.actual) for r in ladder}
    assert checked["silver_to_gold", "fct_sale.amount"] == (14, 14)
    assert runs["merged"].problems == []


def test_a_failed_gate_leaves_silver_alone_and_skips_gold(runs):
    refused, before = runs["refused"], runs["merged"]
    assert [gate.name for gate in refused.current_state.gates if gate.blocks] == ["plausible"]
    assert {step.step: step.status for step in refused.current_state.unbuilt} == {
        "sale": "gate_failed",
        "fct_sale": "skipped",
        **dict.fromkeys(("large_sale", "takings", "changing", "all_of_it", "stamped"), "skipped"),
    }
    for table in ("silver", "fact", "large"):
        assert refused.rows[table] == before.rows[table]


def test_retiring_the_delivery_clears_the_gate(runs):
    fixed = runs["fixed"]
    assert (fixed.current_state.unbuilt, fixed.problems) == ((), [])
    assert fixed.rows["silver"] == runs["merged"].rows["silver"]
    assert ("e", 1, "retired", False) in fixed.rows["set_aside"]


def test_tables_are_clustered_by_what_their_merges_filter_by(twin, runs):
    relations = twin.stand_in.catalog.relations
    assert {name: r.clustered_by for name, r in relations.items() if "sale" in name} == {
        "bronze.sale": ("_delivery", "_part"),
        "staging.sale": (),
        "silver.sale": ("_delivery", "id"),
        "set_aside.sale": ("_delivery", "id"),
        "gold.fct_sale": ("day",),
        "gold.large_sale": ("id",),
    }


def test_an_export_holds_the_tables_rows_and_is_checked_against_them(twin, runs):
    with twin.pipeline() as pipeline:
        exported = export_as_checked(pipeline, twin.layout.export, silver=False)
    rows = pq.read_table(twin.layout.export / "fct_sale.parquet").drop_columns("currency")
    assert sorted(tuple(row.values()) for row in rows.to_pylist()) == runs["updated"].rows["fact"]
    assert [total.sum for table in exported.tables for total in table.totals] == [14]
    checks = (
        "select distinct status from ops.reconciliation_results where check_name like 'export%'"
    )
    assert twin.rows(checks) == [("PASS",)]
    assert list(twin.lake.list("scratch")) == []


def test_the_ops_tables_hold_each_run_once(twin, runs):
    query = "select count(*) from ops.pipeline_runs where step = 'intake' group by run_id"
    assert twin.rows(query) == [(1,)] * len(runs)
