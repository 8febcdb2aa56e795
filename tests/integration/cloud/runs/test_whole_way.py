"""From `weir init` and an upload, to Gold, the ladder and mail."""

import json
from contextlib import closing
from decimal import Decimal

from lakeweir.app import functions
from tests import shop
from tests.integration.adapters.store_contract import get, paths
from tests.integration.cloud.harness import Cloud
from tests.integration.cloud.job_runner import PackagedJobRunner
from tests.integration.report.page import Page
from tests.lakehouse import weir


def test_an_upload_goes_the_whole_way(services, sail, tmp_path):
    assert weir("init", tmp_path / "shop").status == 0
    with closing(Cloud(tmp_path / "shop", services, sail)) as cloud:
        shop.declare(cloud)
        cloud.configure(batch={"minutes": 0})
        job = PackagedJobRunner(cloud, tmp_path / "installed")
        queue, rows = services.azurite.empty_queue("landing-events"), cloud.warehouse.rows

        def upload(*delivery, **fields):
            for event in cloud.send(*delivery, **fields):
                queue.send_message(event.decode())

        def let_it_run():
            for message in queue.receive_messages():
                functions.on_event(cloud.root, message.content.encode(), message.id)
                queue.delete_message(message)
            functions.launch(cloud.root, "starts the run")
            assert job.finish() == {"code": "SUCCESS", "message": ""}
            assert not cloud.warehouse.is_running
            functions.launch(cloud.root, "sees its end")
            return cloud.mailbox.subjects()

        upload("item", "items", shop.ITEMS)
        upload("sale", "one", shop.FIRST_SALES)
        upload("sale", "two", shop.LATER_SALES)
        upload("sale", "short", shop.FIRST_SALES, rows=4)
        assert let_it_run() == ["[shop dev] sale short is rejected (ROW_COUNT_MISMATCH)"]
        assert any(s.lower().startswith("copy into") for s in cloud.warehouse.statements)
        assert rows("select count(*) from bronze.sale") == [(5,)]
        current = [("a", Decimal("10.00")), ("b", Decimal("2.50")), ("c", Decimal("4.00"))]
        assert rows("select id, amount from silver.sale order by id") == current
        assert rows("select sum(revenue) from gold.daily where currency = 'GBP'") == [(12.5,)]
        status = cloud.dev("status", "--json").json
        assert [problem["cause"] for problem in status["problems"]] == ["ROW_COUNT_MISMATCH"]
        assert list(status["rungs"].values())[1:5] == ["PASS", "EXPLAINED", "PASS", "PASS"]
        assert "daily.parquet" in paths(cloud.environment.export)
        assert json.loads(get(cloud.environment.export, "reconciliation.json"))["tables"]
        assert [json.loads(line)["event"] for line in job.log.splitlines()] == ["batch", "done"]
        assert cloud.dev("report", "--debug").status == 0
        report = Page((cloud.root / "report-dev.html").read_text(encoding="utf-8"))
        assert "sale short is rejected" in report.text("answer")
        assert "2026-06-01 12.50 2" in report.text("daily")

        # Someone edits Silver by hand, and a sender sells what no dimension knows.
        rows("delete from silver.sale where id = 'b'")
        upload("sale", "three", shop.HEADER + "e,1,2026-06-03,nib,1.00,GBP\n")
        subjects = let_it_run()
        assert "[shop dev] fct_sale failed the gate known_item (GATE_FAILED)" in subjects
        assert any("bronze_to_silver sale." in subject for subject in subjects)
        assert rows("select sale_id, amount from gold.fct_sale order by sale_id") == current

        functions.launch(cloud.root, "has nothing to do")
        assert (len(cloud.jobs.runs), cloud.mailbox.subjects()) == (2, [])
