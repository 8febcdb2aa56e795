"""Backing up an environment to a container, and restoring it on a laptop."""

from contextlib import closing

from tests.integration.cloud.harness import Cloud
from tests.integration.cloud.job_runner import JobRunner
from tests.integration.periods.books import RULES, csv_of
from tests.lakehouse import Lakehouse, weir


def test_an_environment_is_restored_from_a_container_with_the_totals_of_spark(
    services, sail, tmp_path
):
    Lakehouse(tmp_path / "project", RULES[: RULES.index("  fee:")])
    with closing(Cloud(tmp_path / "project", services, sail)) as cloud:
        JobRunner(cloud)
        cloud.send("invoice", "i", csv_of("invoice", "1,1,2026-01-05T12:00:00Z,USD,100"))
        assert cloud.dev("run", "--yes").status == 0
        url = f"{services.azurite.blob_url}/copy"
        assert "own container" in cloud.dev("backup", f"{services.azurite.blob_url}/export").err
        assert "create it" in cloud.dev("backup", url).err
        cloud.account.create_container("copy")
        taken = cloud.dev("backup", url, "--json", "--debug")
        assert taken.json.get("caveats") == [], taken.err
        assert cloud.dev("status", "--json").json["backup"]["deliveries"] == 0
        assert cloud.dev("backup", url, "--json").json["sent_files"] == 0
        said = weir("restore", url, tmp_path / "new", "--json", "--project", tmp_path).json
        assert (said["ok"], said["compared"] > 0, said["differences"]) == (True, True, [])
        assert Lakehouse(tmp_path / "new").value("select sum(total) from silver.invoice") == 100
