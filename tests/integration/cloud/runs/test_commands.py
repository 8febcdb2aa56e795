"""`--env`, signed in as the user."""

import hashlib
from contextlib import closing

import pyarrow.parquet as pq
import pytest

from lakeweir.cloud.intake.ledger_summary import read_ledger_summary
from lakeweir.cloud.runs.backlog import Backlog
from lakeweir.guard.generation import GENERATION
from lakeweir.ingest.ledger import Holds, Renames
from tests.integration.adapters.store_contract import put
from tests.integration.cloud.harness import Cloud, event
from tests.integration.cloud.job_runner import JobRunner
from tests.lakehouse import Lakehouse
from tests.standins.azure.identity import ADA
from tests.standins.rest import RestServer
from tests.unit.ingest.dock import GOOD, RULES

MODELS = """
models:
  - name: paid
    config:
      materialized: table
      meta:
        grain: id
        table_reason: read by dashboards
        mirrors: {table: payment, key: id, amounts: amount}
"""


def test_deliver_uploads_to_the_environment_and_not_to_the_laptop(cloud):
    said = cloud.dev("deliver", "payment", cloud.write("june.csv", GOOD), "--json")
    cloud.handle(event(said.json["manifest"].removeprefix("landing/")))
    assert (cloud.bronze("id"), (cloud.root / "landing").exists()) == (["a", "b"], False)


def test_pull_fetches_into_the_environment_once(cloud):
    with closing(RestServer()) as source:
        source.route("GET", "/june.csv", lambda _: GOOD.encode())
        pull = {"entity": "payment", "url": f"{source.url}/june.csv", "bytes": len(GOOD)}
        pull["sha256"] = hashlib.sha256(GOOD.encode()).hexdigest()
        cloud.edit("rules/rules.yml", "entities:", f"pull: {pull}\nentities:")
        for _ in range(2):
            said = cloud.dev("pull")
            assert said.status == 0, said.err
            cloud.sweep()
    assert (cloud.bronze("id"), len(source.requests)) == (["a", "b"], 1)


def test_status_and_the_register_wake_nothing(cloud):
    cloud.deliver("payment", "1", GOOD, rows=9)
    said = cloud.dev("status")
    assert (said.status, "ROW_COUNT_MISMATCH" in said.out) == (1, True)
    assert cloud.dev("delivery", "retire", "1", "--reason", "a test").status == 0
    assert " retire " in cloud.dev("delivery", "show", "1").out
    assert (cloud.dev("status").status, cloud.server.requests) == (0, [])


def test_who_decided_is_the_sign_in_and_an_undo_waits_for_a_run(cloud):
    cloud.deliver("payment", "1", GOOD)
    said = cloud.dev("delivery", "retire", "1", "--reason", "a test", "--by", "CFO", "--json")
    assert (said.json["decided_by"], said.json["object_id"]) == (ADA["upn"], ADA["oid"])
    assert "--by is not used" in said.err
    assert cloud.dev("decision", "undo", said.json["id"], "--reason", "a slip").status == 0
    assert len(Backlog.read(cloud.lake).decisions) == 2
    summary = read_ledger_summary(cloud.lake)
    assert summary.batch(cloud.environment.clock(), Renames(), Holds()).decisions == ()
    assert (cloud.dev("verify").status, cloud.server.requests) == (0, [])


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["run"], 2, "which are billed. Pass --yes"),
        (["run", "--dry-run"], 0, "which wakes billed compute"),
        (["reconcile", "--yes"], 2, "Run `weir run --env dev` first"),
        (["quarantine", "list"], 2, "Run `weir run --env dev` first"),
        (["explain", "payment"], 2, "Run `weir run --env dev` first"),
        (["export", "--yes"], 2, "Run `weir run --env dev` first"),
    ],
)
def test_nothing_is_spent_unasked_or_in_vain(cloud, arguments, status, said):
    cloud.deliver("payment", "1", GOOD)
    result = cloud.dev(*arguments)
    assert (result.status, cloud.server.requests) == (status, [])
    assert said in " ".join((result.out + result.err).split())


def test_what_is_not_set_up_is_named(cloud, monkeypatch):
    assert "did you mean 'dev'" in cloud.weir("status", "--env", "deb").err
    cloud.lake.delete(cloud.lake.stat(GENERATION))
    assert "dev has no workspace" in cloud.dev("run", "--yes").err
    monkeypatch.setenv("PATH", "")
    said = cloud.dev("status")
    assert (said.status, "az login" in said.err) == (3, True)


def test_a_person_runs_queries_explains_reconciles_and_exports(services, sail, tmp_path):
    project = Lakehouse(tmp_path, RULES)
    project.edit("rules/rules.yml", "  payment:\n", "  payment:\n    max_quarantined_percent: 50\n")
    project.write("dbt/models/models.yml", MODELS)
    project.write("dbt/models/paid.sql", "select id, amount from {{ ref('payment') }}")
    with closing(Cloud(tmp_path, services, sail)) as cloud:
        JobRunner(cloud)
        cloud.send("payment", "1", GOOD + "c,much\n")
        said = cloud.dev("run", "--yes")
        assert (said.status, "which are billed" in said.err) == (0, True), said.out
        assert cloud.dev("run", "--json").json["run_id"] is None

        said = cloud.dev("sql", "select sum(amount) as total from gold.paid", "--csv")
        assert (said.out.split(), "wakes the SQL warehouse" in said.err) == (
            ["total", "322.40"],
            True,
        )
        assert cloud.dev("sql", "delete from gold.paid").status == 2
        assert "much" in cloud.dev("quarantine", "list").out
        said = cloud.dev("explain", "payment.rows")
        assert (said.status, "quarantine" in said.out.lower()) == (0, True), said

        assert cloud.dev("export").status == 0
        exported = tmp_path / "export/dev/paid.parquet"
        assert (pq.read_table(exported).num_rows, len(cloud.jobs.runs)) == (2, 1)

        put(cloud.environment.export, "paid.parquet", b"changed")
        assert cloud.dev("export").status == 3
        assert cloud.dev("reconcile", "--yes").status == 1
        assert cloud.dev("export", "--yes").status == 0
        assert (pq.read_table(exported).num_rows, cloud.causes()) == (2, [])
        assert not cloud.warehouse.is_running
