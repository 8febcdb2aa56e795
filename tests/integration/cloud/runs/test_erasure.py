"""Erasing a person in an environment, with its tables on Spark."""

from contextlib import closing

from tests.integration.cloud.harness import Cloud
from tests.integration.cloud.job_runner import JobRunner
from tests.integration.erasure.traces import holds
from tests.lakehouse import Lakehouse

RULES = """
source: shop
entities:
  invoice:
    key: [id]
    currency: {code: GBP}
    columns:
      id: text
      payer: {type: integer, max: 99999999}
      email: {type: text, pattern: '.+@.+'}
      day: date
      total: money
"""
CATALOG = (
    "entities: {invoice: {columns: {payer: {personal: pseudonym}, email: {personal: direct}}}}"
)
INVOICES = """id,payer,email,day,total
1,7310557,Ada.Q7@example.org,2026-01-05,10
2,8,bo@example.org,2026-01-06,2
"""
ADA = "7310557", "ada.q7"


def test_the_job_erases_the_lake_the_tables_and_a_close(services, sail, tmp_path):
    Lakehouse(tmp_path, RULES).write("catalog/shop.yml", CATALOG)
    with closing(Cloud(tmp_path, services, sail)) as cloud:

        def in_the_lake():
            found = []
            for entry in cloud.lake.list():
                with cloud.lake.open(entry) as file:
                    found += [entry.path.partition("/")[0]] * holds(file.read(), *ADA)
            return sorted(found)

        JobRunner(cloud)
        cloud.send("invoice", "january", INVOICES)
        assert cloud.dev("run", "--yes").status == 0
        assert cloud.dev("close", "2026-01", "--yes").status == 0
        assert in_the_lake() == ["archive", "bronze", "reported"]

        erase = "erase", "invoice", "--where", "email=ada.q7@example.org", "--reason", "request 17"
        assert "--yes" in cloud.dev(*erase).err
        assert not list(cloud.lake.list("erasures"))
        said = cloud.dev(*erase, "--yes", "--json")
        assert (said.status, in_the_lake()) == (0, []), said.out + said.err
        assert any("soft delete" in each for each in said.json["out_of_reach"])

        cloud.send("invoice", "again", INVOICES)
        assert (cloud.dev("run", "--yes").status, in_the_lake()) == (0, [])
        rows = {
            t: cloud.dev("sql", f"select * from {t}.invoice", "--csv").out
            for t in ("bronze", "silver")
        }
        assert [
            (text.count("bo@example.org"), holds(text.encode(), *ADA)) for text in rows.values()
        ] == [
            *((2, False), (1, False)),
        ]
        assert cloud.dev("verify").status == 0
