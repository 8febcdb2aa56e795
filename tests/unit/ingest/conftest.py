import pytest

from tests.unit.ingest.dock import Dock


@pytest.fixture
def dock(tmp_path):
    return Dock(tmp_path / "project")
