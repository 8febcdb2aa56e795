import pytest

from tests.integration.cloud.conftest import cloud  # noqa: F401
from tests.integration.cloud.harness import Services
from tests.unit.ingest.dock import Dock


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    with Services.started(tmp_path_factory.mktemp("services")) as services:
        yield services


@pytest.fixture
def dock(tmp_path):
    return Dock(tmp_path / "project")
