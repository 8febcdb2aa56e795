"""The Python API, on an environment."""

import logging
from contextlib import closing
from decimal import Decimal

import pytest

from lakeweir import api
from tests.integration.cloud.harness import Cloud
from tests.integration.cloud.job_runner import JobRunner
from tests.lakehouse import Lakehouse
from tests.standins.azure.identity import MadeUpCredential
from tests.unit.ingest.dock import GOOD, RULES


def test_nothing_is_spent_unless_allowed_and_the_sdks_log_as_they_did(cloud, caplog, monkeypatch):
    caplog.set_level(logging.INFO, "urllib3")
    monkeypatch.setenv("PATH", "")  # So that only the credential that is given can sign in.
    house = api.Lakehouse(cloud.root, "dev", credential=MadeUpCredential())
    house.deliver("payment", cloud.write("june.csv", GOOD))
    assert house.status().is_behind
    with pytest.raises(api.UsageError, match="Pass allow_spend=True"):
        house.run()
    with pytest.raises(api.UsageError, match="Run `weir run --env dev` first"):
        house.query("select 1")
    assert (cloud.server.requests, logging.getLogger("urllib3").level) == ([], logging.INFO)


def test_a_scheduler_runs_the_job_and_queries_with_parameters(services, sail, tmp_path):
    with closing(Cloud(Lakehouse(tmp_path, RULES).root, services, sail)) as cloud:
        JobRunner(cloud)
        house = api.Lakehouse(tmp_path, "dev")
        cloud.send("payment", "1", GOOD)
        run = house.run(allow_spend=True)
        assert run.deliveries == (api.Delivery(entity="payment", id="1", status="accepted"),)
        assert house.run().run_id is None

        query = "select sum(amount) as total from silver.payment where amount > ?"
        total = [{"total": Decimal("322.40")}]
        assert house.query(query, [Decimal("-1000.5")]) == total
        assert house.query_arrow(query, [Decimal("-1000.5")]).to_pylist() == total
        nothing = house.query_arrow("select id from silver.payment where id = ?", ["?"])
        assert (nothing.column_names, nothing.num_rows) == (["id"], 0)
        with pytest.raises(api.UsageError, match="cannot change anything"):
            house.query_arrow("delete from silver.payment")
