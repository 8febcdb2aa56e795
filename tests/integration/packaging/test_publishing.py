import shlex

import pytest

from lakeweir.cloud.deploy.package.build import Package
from lakeweir.cloud.deploy.package.publishing import publish_job
from lakeweir.cloud.deploy.programs import run_program
from lakeweir.core.errors import ServiceError
from tests.standins.clis import Clis, put_in_place
from tests.standins.databricks.jobs import JOB
from tools.toolchain import ROOT

URL = "https://workspace.invalid"
VARIABLES = {"environment": "dev", "launcher": "a", "service_principal": "b", "credential": "c"}


def test_the_lock_of_a_killed_deployment_is_taken_by_the_command_that_is_given(
    monkeypatch, tmp_path
):
    clis, package = Clis(), Package(tmp_path, ROOT, tmp_path)
    put_in_place({"databricks": clis.databricks}, monkeypatch, tmp_path)
    clis.is_locked = True
    with pytest.raises(ServiceError, match="or one was killed") as refusal:
        publish_job(package, URL, VARIABLES)
    words = shlex.split(str(refusal.value).rpartition("&&")[2].rstrip(")\n"))
    at = words.index("databricks")
    clis.databricks(words[at + 1 :], ROOT, dict(word.split("=") for word in words[:at]))
    assert (publish_job(package, URL, VARIABLES), clis.jobs) == (JOB, {URL: VARIABLES})


def test_a_program_that_would_wait_for_ever_is_ended(tmp_path):
    with pytest.raises(ServiceError, match="`tail -f` did not finish in"):
        run_program(["tail", "-f", "/dev/null"], tmp_path, timeout_seconds=0.01)
