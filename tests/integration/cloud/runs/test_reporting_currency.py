"""Converting to a reporting currency in an environment, with its tables on Spark."""

from contextlib import closing

from tests.integration.cloud.harness import Cloud
from tests.integration.cloud.job_runner import JobRunner
from tests.integration.reconcile.test_reporting_currency import RATES, SALES, project


def test_a_late_rate_reaches_the_days_that_it_is_carried_into(services, sail, tmp_path):
    project(tmp_path)
    for summary in ("daily", "ever"):
        (tmp_path / f"dbt/models/{summary}.sql").unlink()
    with closing(Cloud(tmp_path, services, sail)) as cloud:
        JobRunner(cloud)
        cloud.send("sale", "1", SALES + "a,2026-04-06,USD,-0.05\nb,2026-04-06,EUR,7\n")
        for day, rate, total in (("02", 2, "6.97"), ("03", 1, "6.95")):
            cloud.send("fx", day, RATES + f"2026-04-{day},USD,1,{rate}\n")
            said = cloud.dev("run", "--yes", "--json")
            assert said.status == 0, said.out
            assert total in cloud.dev("sql", "select sum(total_eur) from gold.fact").out
