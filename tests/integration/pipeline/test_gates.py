import pytest

from tests.shop import HEADER
from tests.unit.transform.silver.tampering import staging_of


def failed_gates(result):
    return {
        (g["model"], g["name"])
        for g in result["gates"]
        if g["failing"] and g["severity"] == "error"
    }


def tables(shop, *names):
    contents = shop.contents("silver", "gold")
    return [contents[name] for name in names]


@pytest.mark.parametrize("options", [(), ("--full-refresh",)])
def test_a_failed_gate_leaves_the_last_good_figures_until_its_delivery_is_retired(shop, options):
    downstream = ("silver.sale", "gold.fct_sale", "gold.daily")
    good = tables(shop, *downstream)
    shop.drop("sale", "wild", HEADER + "a,3,2026-06-01,pen,5000,GBP\ne,1,2026-06-03,pen,1,GBP\n")
    shop.drop("item", "more", "item,label\ncap,Cap\n")
    result = shop.run(*options, status=1)
    assert failed_gates(result) == {("sale", "plausible")}
    assert result["first_failing_rung"] == "bronze_to_silver"
    assert tables(shop, *downstream) == good
    assert shop.value("select count(*) from gold.labels") == 3

    assert shop.run(status=1)["run_id"] is None
    assert shop.weir("status").status == 1

    shop.weir("delivery", "retire", "wild", "--reason", "a slip of the finger")
    assert failed_gates(shop.run()) == set()
    assert tables(shop, *downstream) == good
    assert shop.weir("status").status == 0


def test_a_gate_stays_shut_for_its_downstream_while_other_entities_move(shop):
    shop.drop("sale", "wild", HEADER + "e,1,2026-06-03,pen,5000,GBP\n")
    shop.run(status=1)
    shop.drop("item", "fix", "item,label\npen,Quill\nink,Ink\n", supersedes="items")
    assert failed_gates(shop.run(status=1)) == {("sale", "plausible")}
    assert shop.value("select label from gold.fct_sale where sale_id = 'a'") == "Pen"

    shop.drop("sale", "tame", HEADER + "e,2,2026-06-03,pen,5,GBP\n")
    shop.run()
    assert shop.rows("select label, amount from gold.fct_sale where sale_id = 'e'") == [
        ("Quill", 5)
    ]


def test_a_duplicated_dimension_row_stops_the_build_before_a_fact_doubles(shop):
    good = shop.contents("gold")
    shop.drop("item", "again", "item,label\npen,Biro\n")
    result = shop.run(status=1)
    assert failed_gates(result) == {("dim_item", "unique_grain")}
    assert {step["step"] for step in result["not_built"]} == {
        "dim_item",
        "labels",
        "fct_sale",
        "daily",
    }
    assert shop.contents("gold") == good


def test_a_reference_that_does_not_exist_fails_its_gate(shop):
    shop.drop("sale", "odd", HEADER + "e,1,2026-06-03,unheard,1,GBP\nf,1,2026-06-03,,1,GBP\n")
    shop.run(status=1)
    assert shop.rows("select model, failing, detail from ops.dq_results where status = 'FAIL'") == [
        ("fct_sale", 1, "e.g. sale_id e")
    ]


def test_too_much_quarantine_fails_a_gate_and_the_quarantine_shows_why(shop):
    shop.drop("sale", "dmy", HEADER + "e,1,03/06/2026,pen,1,GBP\nf,1,04/06/2026,pen,1,GBP\n")
    assert failed_gates(shop.run(status=1)) == {("sale", "max_quarantined_percent")}
    assert shop.value("select count(*) from silver.quarantine where _delivery = 'dmy'") == 2

    shop.edit(
        "rules/rules.yml", "    version: seq\n", "    version: seq\n    file: {date_order: dmy}\n"
    )
    shop.run()
    assert shop.rows("select day(day) from silver.sale where id > 'd' order by 1") == [(3,), (4,)]


def test_a_warning_counts_the_whole_table_and_stops_nothing(shop):
    for key in "ef":
        shop.drop("sale", key, HEADER + f"{key},1,2026-06-03,pen,-1,GBP\n")
        shop.run()
    counts = shop.rows(
        "select failing from ops.dq_results where check_name = 'positive' order by run_id"
    )
    assert counts == [(0,), (1,), (2,)]


def test_the_built_in_gates_refuse_rows_that_bronze_holds_twice(shop):
    gates = {"unique_grain", "rows_match_files", "unique_source_rows", "within_bronze"}
    with staging_of("item", "from rows union all from rows"):
        assert failed_gates(shop.run("--full-refresh", status=1)) == {
            ("item", gate) for gate in gates
        }
    assert shop.value("select count(*) from silver.item") == 2


def test_a_failing_dbt_test_is_a_failed_gate_until_it_is_removed(shop):
    test = shop.write("dbt/tests/no_euros.sql", "from {{ ref('fct_sale') }} where currency = 'EUR'")
    assert failed_gates(shop.run(status=1)) == {("no_euros", "no_euros")}
    test.unlink()
    shop.run()


def test_behind_a_failed_gate_no_row_is_counted_twice(shop):
    shop.drop("sale", "wild", HEADER + "a,3,2026-06-01,pen,5000,GBP\n")
    (rows,) = (
        c for c in shop.run(status=1)["checks"] if c["check_name"] == "sale.rows" and c["terms"]
    )
    assert (rows["expected"], rows["actual"], rows["status"]) == ("6", "5", "FAIL")
