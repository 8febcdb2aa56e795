"""The unpacked zip, in a Python that has its requirements.txt and nothing else."""

import json
import re
import shutil
from pathlib import Path

import pytest

from lakeweir.adapters.local.folder import FolderStore
from lakeweir.cloud.intake.events import missed
from lakeweir.core.records import read_records
from lakeweir.ingest.ledger.records import Accepted
from tests.integration.packaging.bare_python import BarePython, applying
from tests.lakehouse import Lakehouse

HOST = Path(__file__).with_name("scripts") / "function_host.py"
FUNCTIONS = {"on_event", "on_poison", "sweep", "launch", "guard", "teardown", "pull"}


@pytest.fixture(scope="module")
def app(packaged, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wwwroot")
    shutil.unpack_archive(packaged["functions"], folder)
    return folder


@pytest.fixture(scope="module")
def host(app, tmp_path_factory):
    """Gives what a scene found, and what it logged."""
    required = applying((app / "requirements.txt").read_text().splitlines())
    python = BarePython(tmp_path_factory.mktemp("worker"), required)

    def play(*scene, **settings):
        done = python.run("-B", HOST, app, *scene, **settings)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout), done.stderr

    return play


@pytest.fixture(scope="module")
def indexed(host):
    return host("index")[0]


def test_it_indexes_with_no_settings_and_loads_nothing_slow(indexed):
    assert set(indexed["bindings"]) == FUNCTIONS
    assert not {"lakeweir", "dbt", "duckdb", "pyarrow", "databricks"} & set(indexed["loaded"])
    assert not indexed["logs_requests"]


@pytest.mark.parametrize(
    ("function", "kind", "name", "queue"),
    [
        ("on_event", "queueTrigger", "message", "landing-events"),
        ("on_poison", "queueTrigger", "message", "landing-events-poison"),
        ("sweep", "queue", "missed", "landing-events"),
    ],
)
def test_each_queue_is_bound_by_name(indexed, function, kind, name, queue):
    (binding,) = (each for each in indexed["bindings"][function] if each["type"] == kind)
    assert (binding["name"], binding["queueName"]) == (name, queue)
    assert binding["connection"] == "WEIR_EVENTS"


@pytest.mark.parametrize(
    ("function", "minutes"),
    [("sweep", 10), ("launch", 5), ("guard", 5), ("teardown", 5), ("pull", 5)],
)
def test_each_timer_has_six_fields_and_fires_every_few_minutes(indexed, function, minutes):
    (binding,) = (each for each in indexed["bindings"][function] if each["type"] == "timerTrigger")
    assert binding["name"] == "timer"
    assert binding["schedule"].split() == ["0", f"*/{minutes}", "*", "*", "*", "*"]
    assert not binding.get("runOnStartup")


def test_the_host_passes_messages_as_they_are_and_few_at_a_time(app):
    settings = json.loads((app / "host.json").read_text())
    queues = settings["extensions"]["queues"]
    assert settings["version"] == "2.0"
    assert re.fullmatch(r"\[4\.[\d.*]+, 5\.0\.0\)", settings["extensionBundle"]["version"])
    assert queues["messageEncoding"] == "none", "Event Grid writes both plain text and base64"
    assert queues["batchSize"] + queues["newBatchThreshold"] <= 3, "512 MB each, of 2,048"
    assert queues["maxDequeueCount"] == 5
    assert queues["visibilityTimeout"] >= "00:01:00", "a dead handler's lease must run out first"
    assert settings["functionTimeout"] == "00:30:00"
    assert not settings["logging"]["applicationInsights"]["samplingSettings"]["isEnabled"]


def test_with_no_settings_each_call_fails_and_names_the_one_it_needs(host):
    found, _ = host("call_each", missed("sale/1/sent.manifest.json"))
    assert set(found["failures"]) == FUNCTIONS
    assert all("WEIR_ENV" in failure for failure in found["failures"].values())


def test_its_triggers_take_in_a_delivery_without_dbt_or_duckdb(host, app, tmp_path):
    Lakehouse(tmp_path).drop("sale", "monday", "sale_id,amount\nA,1.50\nB,2.25\n")
    found, logged = host("take_in", tmp_path, WEIR_ENV="dev")

    assert found["queued"] == [[missed("sale/monday/sent.manifest.json")], []]
    (accepted,) = read_records(FolderStore(tmp_path / "lake"), "ledger", Accepted)
    assert (accepted.delivery, accepted.reading.rows) == ("monday", 2)
    ours = (json.loads(line) for line in logged.splitlines() if line.startswith("{"))
    events = {line["event"]: line for line in ours}
    assert events["delivery"]["run_id"] == "on_event-1"
    assert events["poison"]["run_id"] == "on_poison-1"
    assert Path(found["lakeweir"]).is_relative_to(app)
    assert not {"dbt", "duckdb"} & set(found["loaded"])
