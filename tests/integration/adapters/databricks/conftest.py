from contextlib import closing

import pytest

from lakeweir.adapters.local.folder import FolderStore
from tests.e2e.parity.twin import Workspace


@pytest.fixture
def databricks(sail, tmp_path):
    with closing(Workspace(sail, FolderStore(tmp_path / "lake"))) as workspace:
        yield workspace


@pytest.fixture
def warehouse(databricks):
    with databricks.warehouse() as warehouse:
        yield warehouse
