import shutil
from contextlib import closing

import pytest

from tests.integration.limits.capped import Capped
from tests.unit.ingest.dock import Dock


@pytest.fixture(scope="session")
def capped():
    with closing(Capped()) as child:
        yield child


@pytest.fixture
def dock(tmp_path):
    yield Dock(tmp_path / "project")
    shutil.rmtree(tmp_path / "project")  # Some hold a hundred megabytes.
