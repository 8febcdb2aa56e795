import pytest

from tests.integration.packaging.index import Index
from tests.integration.packaging.packaged import Packaged, start_project
from tests.lakehouse import weir


@pytest.fixture(scope="session")
def packaged(tmp_path_factory):
    """What `weir package` makes of a user's own project. For tests that only read."""
    project = start_project(tmp_path_factory.mktemp("packaged") / "a shop")
    said = weir("package", "--json", "--project", project.root)
    assert said.status == 0, said.err
    return Packaged(project, said.json)


@pytest.fixture
def project(tmp_path):
    return start_project(tmp_path / "a shop")


@pytest.fixture
def index(tmp_path, monkeypatch):
    return Index(tmp_path / "index", monkeypatch)
