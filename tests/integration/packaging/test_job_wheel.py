"""The job's wheel, installed by pip and started as the bundle says."""

import json
from pathlib import Path

import pytest

from lakeweir.cloud.deploy.package.wheelhouse import read_lock
from tests.integration.packaging.bare_python import BarePython, applying, link, with_dependencies
from tests.integration.packaging.bundle import GIVEN, deployed
from tests.integration.packaging.packaged import CHECKOUT, build
from tests.standins.rest import RefusedError, RestServer

SCRIPTS = Path(__file__).with_name("scripts")
OFFLINE = {"PIP_NO_INDEX": 1, "PIP_DISABLE_PIP_VERSION_CHECK": 1, "PIP_CONFIG_FILE": "/dev/null"}


class Task:
    def __init__(self, bundle, folder, workspace):
        self.python = BarePython(folder, with_dependencies(["databricks-sdk", "pip"]))
        self.job, self._workspace = self.python.packages / "lakeweir_job", workspace
        self._task = deployed(bundle, "dev", **GIVEN)[1].tasks[0].python_wheel_task
        self._packages, (wheel,) = bundle / "packages", bundle.glob("wheels/*.whl")
        done = self.python.run("-m", "pip", "install", "--no-compile", wheel, **OFFLINE)
        assert done.returncode == 0, done.stderr

    def start(self):
        task = self._task
        parameters = task.named_parameters | {"token": "launch-1", "packages": self._packages}
        return self.python.run(
            SCRIPTS / "wheel_task.py",
            *(self._workspace.url, task.package_name, task.entry_point),
            *(f"--{name}={value}" for name, value in parameters.items()),
            DATABRICKS_RUNTIME_VERSION="client.4",
            DATABRICKS_AUTH_TYPE="runtime",
            **OFFLINE,
        )


@pytest.fixture(scope="module")
def workspace():
    """It will not lend the lake's credential, which is the first thing that a run asks for."""

    def refuse(request):
        raise RefusedError(403, "PERMISSION_DENIED", "No access to the credential.")

    server = RestServer()
    server.route("GET", "/.well-known/databricks-config", lambda request: {})
    server.route("POST", ".*/temporary-service-credentials", refuse)
    yield server
    server.close()


@pytest.fixture(scope="module")
def run(packaged, workspace, tmp_path_factory):
    """There is no index, so the pins are linked from the tests' own environment."""
    task = Task(packaged["bundle"], tmp_path_factory.mktemp("task"), workspace)
    pinned = tmp_path_factory.mktemp("pinned")
    link(
        applying(str(p.requirement) for p in read_lock(CHECKOUT / "jobs/requirements.txt")), pinned
    )
    (task.job / "__init__.py").write_text(f"import sys; sys.path.append({str(pinned)!r})")
    main, probe = task.job / "__main__.py", (SCRIPTS / "dbt_probe.py").read_text()
    main.write_text(main.read_text().replace("borrow()\n", f"borrow()\n{probe}"))
    return task.start()


def printed(run):
    lines = [json.loads(line) for line in run.stdout.splitlines() if line.startswith("{")]
    assert lines, run.stdout + run.stderr
    return lines


def test_the_run_starts_with_the_bundles_parameters_and_the_jobs_sign_in(run, workspace):
    (asked,) = workspace.calls("temporary-service-credentials")
    assert asked.fields["credential_name"] == GIVEN["credential"]
    assert asked.headers["authorization"].startswith("Bearer made-up-")
    assert printed(run)[-1]["token"] == "launch-1"


def test_a_failed_run_fails_the_task_and_says_why(run):
    assert run.returncode == 1
    assert "No access to the credential." in run.stderr.partition("RuntimeError: The run ended")[2]


def test_dbt_parses_the_project_with_the_pins_alone(run):
    assert "silver.sale" in printed(run)[0]["read"]
    assert not printed(run)[0]["has_duckdb"]


def test_dbt_never_keeps_a_token_so_a_build_may_outlast_one(run):
    first, second = printed(run)[0]["sign_ins"]
    assert first != second
    assert second.startswith("Bearer made-up-")


def test_the_run_has_its_own_version_of_a_core_package_from_the_bundle_alone(
    project, index, workspace, tmp_path
):
    index.publish("core", "2", {"core.py": b"VERSION = 2"})
    task = Task(build(project).bundle, tmp_path / "task", workspace)
    index.close()
    (task.python.packages / "core.py").write_text("VERSION = 1")
    script = "import core, importlib.util as i; print(core.VERSION, i.find_spec('pip'))"
    (task.job / "__main__.py").write_text(script)

    done = task.start()
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.splitlines()[-1] == "2 None"
    assert task.python.run("-c", "import core; print(core.VERSION)").stdout == "1\n"
