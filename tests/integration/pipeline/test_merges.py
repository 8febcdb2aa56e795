"""A model that merges on its grain has what a full build has, and merges where that is safe."""

from tests.lakehouse import Lakehouse

RULES = """
source: s
entities:
  shop: {key: shop, kind: snapshot, max_shrink_percent: 100, columns: {shop: text}}
  till: {key: till, columns: {till: text}}
  sale:
    key: id
    version: seq
    where: state <> 'void'
    currency: {code: GBP}
    parents: [{entity: till, columns: till}]
    max_quarantined_percent: 100
    columns: {id: text, seq: integer, state: text, till: text, amount: money}
"""
HEADER = "id,seq,state,till,amount\n"
NEW = """{% if is_incremental() %}
    and _ingested_at > (select max(_ingested_at) from {{ this }})
{% endif %}"""
COLUMNS = "_ingested_at, {{ is_incremental() | lower }} as merged"
SALE = "from {{ ref('sale') }} where"
MODELS = {
    "states": ("state", f"select state, sum(amount) as amount {SALE} true group by 1"),
    "unpaid": ("id", f"select id, {COLUMNS} {SALE} state = 'open' {NEW}"),
    "every": ("id", f"select id, amount, false as _remove, {COLUMNS} {SALE} true {NEW}"),
    "shops": ("shop", f"select shop, {COLUMNS} from {{{{ ref('shop') }}}} where true {NEW}"),
}


def test_a_merging_model_keeps_no_row_that_a_full_build_lacks(tmp_path):
    house = Lakehouse(tmp_path, RULES)
    for name, (grain, sql) in MODELS.items():
        meta = {"grain": grain, "table_reason": "a test"}
        config = f"{{{{ config(materialized='incremental', meta={meta}) }}}}"
        house.write(f"dbt/models/{name}.sql", f"{config} {sql}")

    def rows(model):
        return house.rows(f"select * exclude (_ingested_at) from gold.{model} order by 1")

    house.drop("till", "1", "till\nt\n")
    house.drop("shop", "1", "shop\nx\ny\n", as_of="2026-06-01T00:00Z")
    house.drop("sale", "1", HEADER + "a,1,open,t,10\nb,1,paid,t,20\nlate,1,paid,u,80\n")
    house.run()

    house.drop("sale", "new", HEADER + "c,1,open,t,40\n")
    house.drop("shop", "2", "shop\nx\n", as_of="2026-06-02T00:00Z")
    house.run()
    assert (rows("unpaid"), rows("shops")) == ([("a", False), ("c", True)], [("x", False)])

    house.drop("sale", "paid", HEADER + "a,2,paid,t,11\nc,2,paid,t,40\n")
    house.run()
    assert (rows("unpaid"), house.rows("from gold.states")) == ([], [("paid", 71)])
    assert rows("every") == [("a", 11, True), ("b", 20, False), ("c", 40, True)]

    house.drop("sale", "void", HEADER + "b,2,void,t,20\n")
    house.run()
    assert rows("every") == [("a", 11, False), ("c", 40, False)]

    house.drop("till", "2", "till\nu\n")
    house.run()
    assert rows("every")[-1] == ("late", 80, False)
