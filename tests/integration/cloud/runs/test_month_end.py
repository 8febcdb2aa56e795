"""A month end in an environment, from a laptop, with its tables on Spark."""

from contextlib import closing

from lakeweir.guard.generation import GENERATION
from tests.integration.cloud.harness import Cloud
from tests.integration.cloud.job_runner import JobRunner
from tests.integration.periods.books import SETTINGS, csv_of, parts_of
from tests.lakehouse import Lakehouse

RULES = """
source: firm
entities:
  invoice:
    key: [id]
    version: edit
    currency: {column: currency}
    columns: {id: text, edit: integer, issued_at: timestamp, currency: text, total: money}
"""
JANUARY = "1,1,2026-01-05T12:00:00Z,USD,100", "2,1,2026-02-01T04:59:59Z,USD,30"
ROWS = "select id, issued_at, total from silver.invoice where id < '3' order by id"


def test_a_month_is_closed_restated_and_proven_and_outlasts_its_tables(services, sail, tmp_path):
    Lakehouse(tmp_path, RULES, SETTINGS)
    with closing(Cloud(tmp_path, services, sail)) as cloud:

        def ok(*arguments):
            said = cloud.dev(*arguments, "--json", "--debug")
            assert said.status == 0, said.err + said.out
            return said.json

        JobRunner(cloud)
        cloud.send("invoice", "jan", csv_of("invoice", *JANUARY, "3,1,2026-02-01T05:00:00Z,USD,9"))
        ok("run", "--yes")
        assert ok("close", "2026-01", "--yes")["version"] == 1
        as_it_was = ok("sql", ROWS)

        late = "4,1,2026-01-15T12:00:00Z,USD,7", "1,2,2026-01-05T12:00:00Z,USD,101"
        cloud.send("invoice", "late", csv_of("invoice", *late))
        ran = cloud.dev("run", "--yes", "--json")
        assert (ran.status, [p["cause"] for p in ran.json["problems"]]) == (1, ["PERIOD_CHANGED"])
        was, parts, now = parts_of(
            ok("changes", "2026-01")["figures"], "silver.invoice", "total", "USD"
        )
        assert (was, sorted(parts.values()), now) == ("130.00", ["1.00", "7.00"], "138.00")
        ok("period", "acknowledge", "2026-01", "--reason", "booked in February")
        assert ok("period", "list")[0]["state"] == "acknowledged"
        assert ok("close", "2026-01", "--yes")["version"] == 2

        cloud.warehouse.rows("drop table silver.invoice")
        cloud.lake.delete(cloud.lake.stat(GENERATION))  # As after a teardown.
        started = len(cloud.jobs.runs)
        assert ok("sql", ROWS, "--as-reported", "2026-01-v1") == as_it_was
        assert ok("export", "--as-reported", "2026-01")["folder"].endswith("dev/2026-01-v2")
        proof = ok("verify", "--period", "2026-01-v1")
        assert [each["rebuilt"] for each in proof["figures"]] == ["2", "130.00"]
        assert (ok("verify")["closes"], len(cloud.jobs.runs)) == (2, started)

        cloud.change_generation(number=2)
        ok("run", "--yes")
        assert ok("period", "list")[0]["state"] == "closed"
        assert not any(each["parts"] for each in ok("changes", "2026-01")["figures"])
