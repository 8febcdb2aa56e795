"""Microsoft's runtime for Functions indexes the zip. Its package is for a later Python."""

import shutil

import pytest

from tests.integration.packaging.packaged import build, start_project
from tests.integration.vendor_tools.environments import SCRIPTS, ask, environment


@pytest.fixture(scope="module")
def functions_zip(tmp_path_factory):
    return build(start_project(tmp_path_factory.mktemp("zip") / "shop")).functions


@pytest.fixture
def app(functions_zip, tmp_path):
    shutil.unpack_archive(functions_zip, tmp_path)
    return tmp_path


def index(app):
    python = environment("worker") / "bin/python"
    return ask(python, SCRIPTS / "index_functions.py", given=str(app), env={}, cwd=app)


def test_it_finds_every_trigger(app):
    assert index(app) == {
        "on_event": ["queueTrigger"],
        "on_poison": ["queueTrigger"],
        "sweep": ["queue", "timerTrigger"],
    } | {name: ["timerTrigger"] for name in ("launch", "guard", "teardown", "pull")}


@pytest.mark.parametrize(
    ("right", "wrong", "why"),
    [
        ('arg_name="missed"', 'arg_name="lost"', "missed"),
        (": func.QueueMessage", ": func.TimerRequest", "annotation TimerRequest"),
        ("import azure.functions", "import not_shipped, azure.functions", "not_shipped"),
    ],
)
def test_it_refuses_a_broken_app(app, right, wrong, why):
    file = app / "functions/landing.py"
    file.write_text(file.read_text().replace(right, wrong))
    assert why in index(app)["error"]
