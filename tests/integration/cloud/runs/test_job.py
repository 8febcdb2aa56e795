"""The job on a backlog, and when it goes wrong."""

from contextlib import closing

import pytest

from lakeweir.cloud.monitoring.health import read_environment_health
from lakeweir.cloud.runs import exports
from lakeweir.cloud.runs.launches import read_launches
from lakeweir.core.records import replace_record
from lakeweir.guard.enforcement.state import SWITCH, Latch, Switch
from lakeweir.pipeline.state.ledger_index import LEDGER_INDEX
from lakeweir.reconcile.results import Verdict
from tests.integration.adapters.store_contract import paths
from tests.integration.cloud.harness import WAREHOUSE, Cloud
from tests.integration.cloud.intake.test_senders import declare, send
from tests.integration.cloud.job_runner import JobRunner
from tests.integration.cloud.runs.test_alerts import mail_after
from tests.lakehouse import Lakehouse, codes_in
from tests.standins.azure.management import SUBSCRIPTION
from tests.standins.databricks.jobs import JOB
from tests.standins.databricks.warehouse import STATEMENTS

RULES = """
source: shop
entities:
  sale:
    key: id
    currency: {code: GBP}
    columns: {id: text, day: date, amount: money}
"""
MODELS = """
models:
  - name: sales
    config:
      materialized: incremental
      meta:
        grain: id
        table_reason: read by dashboards
        days: {column: day, follows: {sale: day}}
        mirrors: {table: sale, key: id, amounts: amount}
"""


@pytest.fixture
def cloud(services, sail, tmp_path):
    project = Lakehouse(tmp_path, RULES)
    project.write("dbt/models/models.yml", MODELS)
    project.write("dbt/models/sales.sql", "select id, day, amount from {{ ref('sale') }}")
    with closing(Cloud(tmp_path, services, sail)) as cloud:
        cloud.configure(batch={"rows": 1, "max_rows": 1})
        cloud.job = JobRunner(cloud)
        yield cloud


def run_once(cloud, **wait):
    cloud.wait(**wait)
    cloud.launcher().tick()
    return cloud.job.finish()["code"]


def sell(cloud, day):
    cloud.deliver("sale", str(day), f"id,day,amount\n{day},2026-06-0{day},{day}.00\n")


def test_a_backlog_is_checked_by_batch_and_whole_at_its_end(cloud):
    for day in (1, 2, 3):
        sell(cloud, day)
    for total in (1, 3):
        assert run_once(cloud) == "SUCCESS"
        health = read_environment_health(cloud.environment)
        checked = {r.check_name: r for r in health.ladder if r.status == Verdict.PASS}
        assert (checked["sales.amount"].actual, health.problems) == (total, [])
        assert set(health.rungs.values()) == {Verdict.NOT_CHECKED}
        assert paths(cloud.environment.export) == []

    # Damage to a day that the last batch does not touch.
    cloud.warehouse.rows("delete from gold.sales where id = '1'")
    assert run_once(cloud) == "SUCCESS"
    assert read_environment_health(cloud.environment).first_failing_rung == "silver_to_gold"
    assert cloud.warehouse.rows("select count(*) from bronze.sale") == [(3,)]
    cloud.launcher().tick()
    assert (len(cloud.jobs.runs), cloud.jobs.stops) == (3, 3)


def test_a_run_exports_only_the_tables_that_it_changed_and_vouches_for_all(cloud):
    model = "{{ config(materialized='table', meta={'grain': 'n', 'table_reason': 'a test'}) }}"
    (cloud.root / "dbt/models/fixed.sql").write_text(f"{model} select 1 as n")
    versions = []
    for day in (1, 2):
        sell(cloud, day)
        assert run_once(cloud) == "SUCCESS"
        versions.append({entry.path: entry.etag for entry in cloud.environment.export.list()})
    assert [name for name, etag in versions[1].items() if etag == versions[0][name]] == [
        "fixed.parquet"
    ]
    exported = exports.fetch(cloud.environment.export, cloud.root / "fetched")
    assert {each.table: each.rows for each in exported.tables} == {"gold.fixed": 1, "gold.sales": 2}
    checks = {r.check_name: r.status for r in read_environment_health(cloud.environment).ladder}
    assert (checks["export:fixed.parquet"], checks["export:sales.parquet"]) == ("PASS", "PASS")


def test_the_job_holds_a_senders_delivery_of_anothers_key(cloud):
    cloud.edit("rules/rules.yml", "key: id", "key: id\n    version: day")
    cloud.configure(batch={"rows": 1})
    declare(cloud, {name: {"identity": [], "entities": "sale"} for name in ("acme", "bolt")})
    cloud.handle(*send(cloud, "acme", "1", "id,day,amount\n1,2026-06-01,1.00\n", "sale"))
    send(cloud, "bolt", "1", "id,day,amount\n1,2026-06-02,9.00\n", "sale")  # The job finds it.
    assert (run_once(cloud), cloud.causes()) == ("SUCCESS", ["OTHER_SENDERS_KEYS"])
    assert cloud.warehouse.rows("select _delivery, amount from silver.sale") == [("acme/1", 1)]


def test_a_failed_gate_fails_no_run_even_with_nothing_to_export(cloud):
    cloud.edit("rules/rules.yml", "key: id", "key: id\n    max_quarantined_percent: 0")
    cloud.deliver("sale", "1", "id,day,amount\n1,2026-06-01,much\n")
    assert (run_once(cloud), cloud.causes()[0]) == ("SUCCESS", "GATE_FAILED")
    cloud.launcher().tick()
    assert (cloud.dev("run", "--json").json["run_id"], len(cloud.jobs.runs)) == (None, 1)


def test_a_run_that_breaks_after_copy_into_stops_the_warehouse_and_the_next_loads_once(cloud):
    sell(cloud, 1)
    run = cloud.warehouse.catalog.run

    def break_after_copy(sql):
        if sql.lower().startswith("copy into"):
            cloud.server.fail(STATEMENTS, 403, times=99)
        return run(sql)

    cloud.warehouse.catalog.run = break_after_copy
    assert (run_once(cloud), cloud.warehouse.is_running) == ("RUN_EXECUTION_ERROR", False)
    assert cloud.warehouse.rows("select count(*) from bronze.sale") == [(1,)]
    cloud.launcher().tick()
    assert (read_launches(cloud.lake).failures, cloud.causes()) == (1, ["RUN_FAILED", "UNFINISHED"])

    cloud.warehouse.catalog.run = run
    cloud.server.recover()
    cloud.jobs.add_query("analyst@example.com", "RUNNING")
    assert (run_once(cloud, minutes=10), cloud.causes()) == ("SUCCESS", [])
    assert cloud.warehouse.is_running, "an analyst is using it now"
    assert cloud.warehouse.rows("select count(*) from bronze.sale") == [(1,)]
    assert cloud.warehouse.rows("select id from gold.sales") == [("1",)]


def test_a_run_notes_its_cost_and_reads_the_meter_and_none_starts_under_the_latch(cloud):
    budget = {"monthly": 200, "rates": {"sql_dbu": "0.70", "job_dbu": "0.45"}}
    cloud.configure(budget=budget, subscription=SUBSCRIPTION, resource_groups="a")
    listed = {"id": WAREHOUSE, "name": "ours", "cluster_size": "Small", "state": "STOPPED"}
    cloud.server.route("GET", "/api/2.0/sql/warehouses", lambda _: {"warehouses": [listed]})
    sell(cloud, 1)
    assert run_once(cloud) == "SUCCESS"
    query = "select step, estimated_cost * 3600 / seconds, currency from ops.pipeline_runs"
    per_hour = {
        step: (rate and round(rate), unit) for step, rate, unit in cloud.warehouse.rows(query)
    }
    assert [per_hour[step] for step in ("intake", "build", "sales")] == [
        (2, "USD"),
        (10, "USD"),
        (None, "USD"),
    ]
    assert "system.billing.usage" in cloud.warehouse.statements[-1]
    assert not cloud.warehouse.is_running

    latch = Latch(at=cloud.clock(), reason="a test")
    replace_record(cloud.lake, SWITCH, Switch(latch=latch))
    cloud.launcher().workspace.run_now(JOB, "by hand")
    assert "The kill switch has held" in cloud.job.finish()["message"]
    assert not cloud.warehouse.is_running


def test_the_job_applies_the_catalog_and_a_refusal_holds_up_no_load(cloud):
    entry = "entities: {sale: {columns: {id: {meaning: Its number., personal: pseudonym}}}}"
    cloud.write("catalog/sale.yml", entry)
    run = cloud.warehouse.catalog.run
    cloud.warehouse.catalog.run = lambda sql: run("denied" if sql.startswith("alter") else sql)
    sell(cloud, 1)
    assert (run_once(cloud), cloud.causes()) == ("SUCCESS", [])
    assert "The catalog was not applied" in cloud.dev("status").out
    query = (
        "select personal, reconciliation_status from ops.catalog where table_name = 'gold.sales'"
    )
    assert cloud.warehouse.rows(query) == [("pseudonym", "PASS")]

    cloud.warehouse.catalog.run = run
    assert "gold.sales" in cloud.dev("catalog", "apply", "--yes", "--json").json["changed_objects"]
    labels = cloud.warehouse.catalog.relations["gold.sales"].labels
    assert (labels.comments["id"], labels.tags["id"]) == (
        "Its number.",
        {"weir_personal": "pseudonym"},
    )
    assert read_environment_health(cloud.environment).catalog_warnings == ()


def test_the_job_waits_for_a_person_where_the_rules_or_the_lake_would_lose_money(cloud):
    def run(*options):
        return cloud.dev("run", "--yes", *options)

    def total():
        return cloud.warehouse.rows("select sum(amount) from gold.sales")[0][0]

    cloud.configure(batch={"rows": 1, "max_rows": 9})
    cloud.deliver("sale", "1", "id,day,amount\na,2026-06-01,1.00\nb,2026-06-01,20.00\n")
    cloud.deliver("sale", "2", "id,day,amount\nc,2026-06-02,300.00\n")
    assert run().status == 0

    for path in (cloud.ledger.find("sale", "2").path, LEDGER_INDEX):
        cloud.lake.delete(cloud.lake.stat(path))
    sell(cloud, 4)
    assert (run_once(cloud), cloud.causes(), total()) == ("SUCCESS", ["RECORD_LOST"], 321)
    cloud.wait(minutes=45)
    cloud.launcher().tick()
    assert (len(cloud.jobs.runs), cloud.causes()) == (2, ["RECORD_LOST"])
    refused = run()
    (code,) = codes_in(refused.err)
    assert (refused.status, "--env dev`" in refused.err) == (1, True)
    assert (run("--confirm", code, "--reason", "gone").status, total()) == (0, 25)

    cloud.edit(
        "rules/rules.yml", "  sale:\n    key: id", "  sold:\n    renamed_from: sale\n    key: day"
    )
    cloud.edit("dbt/models/sales.sql", "'sale'", "'sold'")
    cloud.edit("dbt/models/models.yml", "{sale:", "{sold:")
    cloud.edit("dbt/models/models.yml", "table: sale", "table: sold")
    gate = run("--json").json["problems"][0]
    assert (gate["detail"].partition(", with ")[2], total()) == ("amount 21.00 GBP", 25)
    run("--confirm", *codes_in(gate["next_step"]), "--reason", "one a day")
    assert total() == 4


def test_the_job_holds_a_bad_correction_until_a_release_starts_another_run(cloud):
    sell(cloud, 1)
    assert run_once(cloud) == "SUCCESS"
    cloud.deliver("sale", "fix", "id,day,amount\n", supersedes="1")
    assert run_once(cloud, hours=5) == "SUCCESS"
    total = ("sql", "select count(*) as n from gold.sales", "--csv")
    assert (cloud.causes(), cloud.dev(*total).out.split()) == (["BAD_REPLACEMENT"], ["n", "1"])
    assert "[test dev] sale fix is held (BAD_REPLACEMENT)" in mail_after(cloud)

    assert cloud.dev("delivery", "release", "fix", "--reason", "nothing was sold").status == 0
    assert run_once(cloud, hours=5) == "SUCCESS"
    assert (cloud.causes(), cloud.dev(*total).out.split()) == ([], ["n", "0"])
