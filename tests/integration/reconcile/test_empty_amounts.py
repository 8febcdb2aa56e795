"""A summary must not add up amounts that a model emptied. Those that were empty before are fine."""

import pytest

from lakeweir.adapters.duckdb.warehouse import DuckDBWarehouse
from lakeweir.project.layout import Layout
from lakeweir.project.load import load_project
from lakeweir.project.meta import Model
from lakeweir.reconcile.layers.empty_amounts import check_empty_amounts
from lakeweir.reconcile.queries import Queries
from lakeweir.transform.catalog.empties import Empties
from lakeweir.transform.catalog.shapes import Shape, entity_shapes
from lakeweir.transform.catalog.tracing import trace
from tests.lakehouse import Lakehouse

RULES = """
source: books
entities:
  sale:
    key: id
    currency: {column: code}
    columns:
      id: text
      kind: text
      code: text
      total: money
      fee: money
      settled: {type: money, currency: {code: GBP}}
      with_fee: {type: money, compute: 2 * total + fee}
  fx: {key: code, columns: {code: text, rate: decimal}}
"""
# The order in krona has no rate, and no fee. Pounds need no rate.
SALES = (
    "id,kind,code,total,fee,settled\n"
    "1,order,EUR,10,1,9\n2,order,SEK,700,,49\n3,refund,EUR,5,,4\n4,gift,GBP,0,,0\n"
)
JOINED = "silver.sale as s left join silver.fx as f on f.code = s.code"
ADDED = "select kind, sum(home) as home from gold.fact group by kind"


def fact(home):
    return f"select s.id, kind, {home} as home from {JOINED}"


def summary(sql):
    return fact("fee"), sql


TOTALS = "select code, sum(total) as total, count(*) as n from silver.sale group by code"
BY_CODE = "case code when 'GBP' then total when 'EUR' then total * 0.9"
LOSSES = {
    "a zero for the whole sum": summary(f"select coalesce(sum(total * rate), 0) x from {JOINED}"),
    "a stand-in for the whole sum": summary(
        f"select coalesce(sum(total * rate), sum(settled)) x from {JOINED}"
    ),
    "a converted total": summary(
        f"select s.code, round(sum(total) * max(rate), 2) x from {JOINED} group by 1"
    ),
    "a total converted in steps": summary(
        f"with t as ({TOTALS}), final as (select code, total / rate as x "
        "from t left join silver.fx using (code)) select * from final"
    ),
    "another model's total": (
        TOTALS,
        "select code, rate * total as x from gold.fact left join silver.fx using (code)",
    ),
    "a currency that no branch converts": summary(f"select sum({BY_CODE} end) x from silver.sale"),
    "the same in a fact": (f"select kind, {BY_CODE} end as home from silver.sale", ADDED),
    "a missing rate": (fact("cast(total * rate as decimal(18, 2))"), ADDED),
    "a missing divisor": (fact("round(total / nullif(rate, 0), 2)"), ADDED),
    "the other branch": (fact("case when s.code = 'GBP' then total else total * rate end"), ADDED),
    "the picked kind": (fact("case kind when 'order' then total * rate end"), ADDED),
    "an if": (fact("if(kind = 'order', total * rate, null)"), ADDED),
    "an optional fee taken off": (fact("total - fee"), ADDED),
    "a lookup": (
        "select kind, total * (select rate from silver.fx as f where f.code = s.code) as home "
        "from silver.sale as s",
        ADDED,
    ),
    "steps": (
        f"with a as (select kind, total, rate from {JOINED}), "
        "b as (select kind, total * rate as x from a) select kind, -x as home from b",
        ADDED,
    ),
    "a union": (
        f"with a as ({fact('total * rate')}) select * from a union all {fact('fee')}",
        ADDED,
    ),
    "zeros in the sum": (
        fact("total * rate"),
        "select sum(coalesce(home, 0)) as home from gold.fact",
    ),
    "a sum that picks it": (
        fact("total * rate"),
        "select coalesce(sum(home) filter (where kind = 'order'), 0) as home from gold.fact",
    ),
    "the summary's own join": (
        fact("total"),
        f"select kind, sum(total * rate) as home from {JOINED} group by kind",
    ),
    "converted after grouping": (
        f"select kind, sum(total) * max(rate) as home from {JOINED} group by kind, s.code",
        ADDED,
    ),
    "a computed column": (fact("with_fee"), ADDED),
    "a running total": (
        fact("total * rate"),
        "select sum(home) over (order by id) as home from gold.fact",
    ),
}
FINE = {
    "a stand-in for an empty sum": summary(
        f"select s.code, coalesce(sum(total * rate), sum(settled)) x from {JOINED} group by 1"
    ),
    "a total with a stand-in": summary(
        f"with t as (select s.code, sum(total) * max(rate) x from {JOINED} group by 1) "
        "select code, coalesce(x, 0) as x from t"
    ),
    "shares and growth": summary(
        "select code, sum(fee) / sum(total) a, sum(total) / sum(fee) b, "
        "sum(total) * avg(fee / total) c, "
        "sum(total) - lag(sum(total)) over (order by code) d from silver.sale group by 1"
    ),
    "an average of nothing": summary(
        f"with t as ({TOTALS}), fees as (select code, count(*) n from silver.sale where fee > 0 "
        "group by 1) select code, total / fees.n as x from t left join fees using (code)"
    ),
    "a total per unit of something": summary(
        "select s.code, sum(total) / max(rate) x from silver.sale s "
        "left join silver.fx f on f.code = kind group by 1"
    ),
    "a column for each currency": summary(
        "select sum(case code when 'SEK' then total end) a, "
        "sum(case code when 'EUR' then total * 0.9 end) b from silver.sale"
    ),
    "other currencies left out": summary(f"select sum({BY_CODE} else 0 end) x from silver.sale"),
    "kinds with a sign": summary(
        "select code, sum(case kind when 'gift' then total when 'refund' then total * -1 end) x "
        "from silver.sale group by all"
    ),
    "grouped by what implies the currency": summary(
        "select id % 2 as odd, sum(total) as total from silver.sale group by 1"
    ),
    "one currency picked": summary(
        "select sum(total) filter (where code = 'EUR') x from silver.sale"
    ),
    "a currency of its own": summary(
        "select sum(settled) a, sum(if(code = 'EUR', total, settled)) b from silver.sale"
    ),
    "converted by constants": (
        "select id, code, kind, total as home from silver.sale where code = 'EUR' union all "
        "select id, code, kind, total * 0.1 from silver.sale where code = 'SEK'",
        ADDED,
    ),
    "only where there is one": summary(
        "select kind, case when count(distinct code) = 1 then sum(total) end x "
        "from silver.sale group by 1"
    ),
    "a running total of each": summary(
        "select sum(total) over w as x from silver.sale window w as (partition by code order by id)"
    ),
    "only a rank": summary(
        "select kind, rank() over (order by sum(total)) x from silver.sale group by 1"
    ),
    "an optional fee": (fact("fee"), ADDED),
    "an optional fee, converted": (fact("fee * rate"), ADDED),
    "one kind": (fact("case when kind = 'refund' then total end"), ADDED),
    "one kind, converted": (fact("case when kind = 'refund' then total * rate end"), ADDED),
    "an earlier branch": (fact("case when rate is null then null else total * rate end"), ADDED),
    "a stand-in": (fact("coalesce(total * rate, fee)"), ADDED),
    "a fee of zero": (fact("total - coalesce(fee, 0)"), f"{ADDED}, id"),
    "a condition": (fact("case when total * rate > 1 then fee end"), ADDED),
    "a sum of another kind": (
        fact("total * rate"),
        "select sum(case when kind = 'refund' then home end) as home from gold.fact",
    ),
    "a filtered sum": (
        fact("total * rate"),
        "select sum(home) as home from gold.fact where kind = 'refund'",
    ),
    "never added up": (
        fact("total * rate"),
        "select count(home) as n, avg(home) as mean from gold.fact",
    ),
    "another column": (fact("total * rate as other, fee"), ADDED),
}
MIXED = {
    "no currency in the grouping": summary("select kind, sum(total) x from silver.sale group by 1"),
    "in steps": summary(
        "with s as (select kind, code, total, fee from silver.sale) "
        "select coalesce(sum(case when kind = 'order' "
        "then total - coalesce(fee, 0) else 0 end), 0) x from s"
    ),
    "with a sign": summary(
        "select sum(total * case kind when 'refund' then -1 else 1 end) x from silver.sale"
    ),
    "of totals": (TOTALS, "select sum(total) as total from gold.fact"),
    "a fact without the currency": (fact("-total"), ADDED),
    "a running total": summary(
        "select sum(total) over (partition by kind order by id) x from silver.sale"
    ),
    "a running total of totals": summary(
        "select sum(sum(total)) over (order by code) x from silver.sale "
        "where total > 0 group by code"
    ),
    "a grand total": summary("select code, sum(total) x from silver.sale group by rollup (code)"),
}


@pytest.fixture(scope="module")
def faults_of(tmp_path_factory):
    house = Lakehouse(tmp_path_factory.mktemp("books"), RULES)
    project = load_project(Layout(house.root))
    with DuckDBWarehouse(project.layout, project.settings.duckdb) as warehouse:
        warehouse.create_schemas(["silver", "gold"])
        sales = house.write("sales.csv", SALES)
        warehouse.replace_table("silver.sale", f"select *, 2 * total + fee with_fee from '{sales}'")
        warehouse.replace_table("silver.fx", "select 'EUR' as code, 0.9 as rate")

        def faults_of(*queries):
            known = {shape.table: shape for shape in entity_shapes(project.entities)}
            empties = Empties(project.entities, "duckdb", known)
            for name, sql in zip(("fact", "summary"), queries, strict=True):
                table, columns = f"gold.{name}", trace(sql, "duckdb", known)
                warehouse.replace_table(table, sql)
                shape = Shape(
                    table=table, name=name, kind="model", columns=columns, upstream=list(known)
                )
                model = Model(name=name, table=table, additions=empties.additions_of(shape, sql))
                known[table] = shape
            return [result.detail for result in check_empty_amounts(model, Queries(warehouse))]

        yield faults_of


@pytest.mark.parametrize("case", LOSSES)
def test_an_amount_that_arithmetic_empties_is_found(faults_of, case):
    (detail,) = faults_of(*LOSSES[case])
    rows = 2 if case in ("an optional fee taken off", "a computed column") else 1
    assert f"leaves {rows} of its source's amounts empty" in detail


@pytest.mark.parametrize("case", FINE)
def test_an_amount_that_is_rightly_empty_is_no_fault(faults_of, case):
    assert faults_of(*FINE[case]) == []


@pytest.mark.parametrize("case", MIXED)
def test_a_sum_of_several_currencies_is_found(faults_of, case):
    (detail,) = faults_of(*MIXED[case])
    assert detail.endswith("adds different currencies together, in 1 of its sums")


def test_a_run_is_not_green_until_the_missing_rate_comes(tmp_path):
    house = Lakehouse(tmp_path, RULES)
    joined = JOINED.replace("silver.sale", "{{ ref('sale') }}").replace(
        "silver.fx", "{{ ref('fx') }}"
    )
    inline = "{{ config(materialized='ephemeral') }}"
    table = "{{ config(materialized='table', meta={'grain': 'kind', 'table_reason': 'a test'}) }}"
    house.write(
        "dbt/models/rated.sql",
        f"{inline} select s.*, rate from {joined}",
    )
    house.write(
        "dbt/models/priced.sql",
        inline + "select kind, total * rate as home from {{ ref('rated') }}",
    )
    house.write("dbt/models/takings.sql", table + ADDED.replace("gold.fact", "{{ ref('priced') }}"))
    house.write(
        "dbt/models/by_kind.sql",
        inline + "select kind, sum(total) as total from {{ ref('rated') }} group by kind",
    )
    house.write("dbt/models/turnover.sql", table + "select * from {{ ref('by_kind') }}")
    house.drop("sale", "1", SALES)
    house.drop("fx", "1", "code,rate\nEUR,0.9\n")
    problem, mixed = sorted(house.run(status=1)["problems"], key=lambda each: each["cause"])
    assert mixed["subject"] == "gold_to_report turnover.mixed_currencies"
    house.edit("dbt/models/by_kind.sql", "sum(total)", "sum(settled)")
    assert (problem["cause"], problem["detail"][:15]) == ("AMOUNT_EMPTIED", "priced leaves 1")
    assert house.run("--as-of", "2030-01-01", status=1)["problems"] == [problem]
    house.drop("fx", "2", "code,rate\nSEK,0.07\n")
    house.run()
