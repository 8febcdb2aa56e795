"""Working through an environment's breaks from a laptop, with its tables on Spark."""

import csv
from contextlib import closing

from tests.integration.cloud.harness import Cloud
from tests.integration.cloud.job_runner import JobRunner
from tests.lakehouse import Lakehouse
from tests.unit.reconcile.matching.test_allocation import BANK, RULES

INVOICES = """id,customer,day,total
1,Ash Grove,2026-06-01,100
2,Ash Grove,2026-06-02,80
3,Birch Hill,2026-06-02,45.17
4,Cedar Row,2026-06-02,7
"""
LINES = """1,INV 1 and INV 2,2026-06-03,130,
2,BIRCH HILL,2026-06-03,45.17,
3,LOAN,2026-06-03,,9000
"""


def test_breaks_are_suggested_decided_in_a_workbook_undone_and_reported(
    services, sail, tmp_path, monkeypatch
):
    Lakehouse(tmp_path, RULES + "    approval: {above: 48}\n")
    with closing(Cloud(tmp_path, services, sail)) as cloud:

        def still_open():
            listed = cloud.dev("break", "list", "--json").json
            return {each["item_key"]: each["amount"] for each in listed}

        JobRunner(cloud)
        cloud.send("invoice", "i", INVOICES)
        cloud.send("bank", "b", BANK + LINES)
        ran = cloud.dev("run", "--yes", "--json").json
        assert {each["cause"] for each in ran["problems"]} == {"IN_NO_CHECK", "ONLY_OURS"}
        assert (still_open()["2"], "1" in still_open()) == ("50.00", False)

        assert len(cloud.dev("break", "suggest", "--apply", "--json").json["decisions"]) == 1
        file, report = tmp_path / "breaks.csv", tmp_path / "report.html"
        assert cloud.dev("break", "export", file).status == 0
        rows = list(csv.DictReader(file.read_text("utf-8-sig").splitlines()))
        with file.open("w", newline="") as saved:
            writer = csv.DictWriter(saved, list(rows[0]))
            writer.writeheader()
            chosen = (row for row in rows if row["item_key"] in ("2", "4"))
            writer.writerows(row | {"action": "accept", "reason": "small"} for row in chosen)
        assert cloud.dev("break", "import", file).status == 0
        listed = cloud.dev("decision", "list", "--json").json
        (mistake,) = (each["id"] for each in listed if each["keys"] == ["4"])
        assert cloud.dev("decision", "undo", mistake, "--reason", "they will pay").status == 0

        (large,) = (each["id"] for each in listed if each["state"] == "waiting")
        assert cloud.dev("decision", "approve", large, "--by", "someone else").status == 2
        monkeypatch.setattr("lakeweir.app.bootstrap.azure.signed_in", lambda _: ("grace", "2"))
        assert cloud.dev("decision", "approve", large).status == 0

        cloud.dev("run", "--yes")
        assert still_open() == {"4": "7.00"}
        assert cloud.dev("verify").status == 0
        assert cloud.dev("report", "--out", report).status == 0
        assert "9,000.00" in report.read_text("utf-8")
