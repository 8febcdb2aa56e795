"""A run checks only what it touched, and must still say what `weir reconcile` would."""

import re
from datetime import UTC, datetime, timedelta
from unittest.mock import Mock

import pytest

from lakeweir.app.session import local
from lakeweir.core.errors import ServiceError
from lakeweir.pipeline.run import Pipeline
from lakeweir.reconcile.ladder import Ladder
from tests.shop import HEADER

MEMORY = ".weir/lake/state/ladder.json"
# A current key, a quarantined one and a new one.
MORE = HEADER + "b,2,2026-06-01,ink,3,GBP\nd,2,2026-06-02,pen,7,GBP\ne,1,2026-06-03,pen,1,USD\n"
CHECKS = """
    select check_name, currency, status, expected, actual from ops.reconciliation_results
    where run_id = (select arg_max(run_id, started_at) from ops.pipeline_runs) order by all
"""


def about(table, queries):
    """Each part of a query that reads the table, up to the end of its `where`."""
    asked = (sql for sql in queries if not sql.startswith(("create", "merge", "insert")))
    return [part for sql in asked for part in re.findall(rf"from {table}\b\s*(?:where .*)?", sql)]


def test_a_run_reads_only_what_it_touched_and_finds_what_reading_everything_does(shop, sent):
    shop.drop("sale", "three", MORE)
    shop.run()
    assert not about("bronze.item", sent) + about("silver.item", sent)
    assert {"_delivery in ('three')" in sql for sql in about("staging.sale", sent)} == {True}

    remembering = shop.rows(CHECKS)
    sent.clear()
    assert shop.weir("reconcile").status == 0
    assert about("bronze.item", sent)
    assert {"_delivery in" in sql for sql in about("staging.sale", sent)} == {False}
    assert shop.rows(CHECKS) == remembering
    assert ("sale.keys", None, "PASS", 5, 5) in remembering

    sent.clear()
    shop.run("--as-of", "2100-01-01T00:00Z")
    assert not about("gold.fct_sale", sent) + about("silver.sale", sent)
    assert shop.rows(CHECKS) == remembering


def test_nothing_stands_after_a_run_that_was_killed_before_its_ladder(shop, monkeypatch):
    shop.drop("sale", "three", MORE)
    with monkeypatch.context() as killed:
        killed.setattr(Ladder, "run", Mock(side_effect=ServiceError("killed")))
        killed.setattr(Pipeline, "record", Mock())
        shop.run(status=3)
    shop.run()
    assert ("sale.keys", None, "PASS", 5, 5) in shop.rows(CHECKS)


def test_a_run_finds_damage_in_the_rows_of_an_earlier_delivery(shop):
    shop.damage("update silver.sale set id = 'z', amount = 4.01 where id = 'c'")
    shop.drop("sale", "three", MORE)
    problems = shop.run(status=1)["problems"]
    assert {problem["subject"] for problem in problems} == {
        "bronze_to_silver sale.amount EUR",
        "bronze_to_silver sale.keys",
    }


@pytest.mark.parametrize(("old", "new"), [('"11.50"', '"11.51"'), ("{", "[")])
def test_a_wrong_or_damaged_memory_raises_no_alarm(shop, old, new):
    memory = shop.root / MEMORY
    assert old in memory.read_text()
    memory.write_text(memory.read_text().replace(old, new))
    shop.drop("sale", "three", MORE)
    shop.run()
    assert '"11.50"' in memory.read_text()


def test_totals_are_read_again_only_for_the_deliveries_of_the_keys_that_arrived(shop, sent):
    shop.drop("sale", "three", HEADER + "e,1,2026-06-03,pen,1,USD\n")
    shop.run()
    _counted, measured = (sql for sql in sent if " as nth" in sql)
    for table in ("staging.sale", "silver.sale", "set_aside.sale"):
        assert {"in ('three')" in part for part in about(table, [measured])} >= {True}


def test_a_run_reads_everything_afresh_once_a_week(shop, sent, monkeypatch):
    def reads_all_of_bronze(days, delivery):
        monkeypatch.setattr(local, "now", lambda: datetime.now(UTC) + timedelta(days=days))
        shop.drop("sale", delivery, HEADER + f"{delivery},1,2026-06-03,pen,1,USD\n")
        sent.clear()
        shop.run()
        return bool(about("bronze.item", sent))

    runs = [reads_all_of_bronze(days, f"n{days}") for days in (6, 7, 13, 14)]
    assert runs == [False, True, False, True]


@pytest.mark.parametrize("is_the_projects", [False, True], ids=["post-hook", "on-run-end"])
def test_a_hook_may_have_written_to_any_table(shop, is_the_projects):
    hook = "delete from gold.daily where exists (from silver.other)"
    shop.write(
        "rules/other.yml", "source: other\nentities: {other: {key: id, columns: {id: text}}}"
    )
    config = "" if is_the_projects else f", post_hook='{hook}'"
    model = (
        f"{{{{ config(meta={{'grain': 'id'}}{config}) }}}} select id from {{{{ ref('other') }}}}"
    )
    shop.write("dbt/models/others.sql", model)
    if is_the_projects:
        shop.edit("dbt/dbt_project.yml", "profile:", f"on-run-end: '{hook}'\nprofile:")
    shop.run()
    shop.drop("other", "1", "id\na\n")
    assert shop.run(status=1)["first_failing_rung"] == "gold_to_report"


def test_a_mirror_with_a_subquery_is_compared_by_every_run(shop):
    where = "where: 'item in (select item from silver.item where label <> ''Gone'')', key: {sale_id"
    shop.edit("dbt/models/models.yml", "key: {sale_id", where)
    shop.edit(
        "dbt/models/fct_sale.sql",
        "left join {{ ref('dim_item') }} using (item)",
        ", (select '' as label)",
    )
    shop.edit(
        "dbt/models/models.yml",
        "references: {table: dim_item, columns: item}",
        "expect: item is not null",
    )
    shop.run()
    assert (
        shop.weir(
            "delivery",
            "retire",
            "item",
            shop.value("select min(_delivery) from silver.item"),
            "--reason",
            "x",
        ).status
        == 0
    )
    assert shop.run(status=1)["first_failing_rung"] == "silver_to_gold"
