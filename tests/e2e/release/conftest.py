import pytest

from tests.e2e.release import shelf
from tests.lakehouse import Lakehouse


@pytest.fixture(scope="module", params=shelf.RELEASES, ids=lambda release: release.name)
def release(request):
    return request.param


@pytest.fixture
def stored(release, tmp_path):
    return Lakehouse(shelf.unpack(release, tmp_path / "books"))
