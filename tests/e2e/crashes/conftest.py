import pytest

from tests.e2e.crashes.books import EPISODES
from tests.e2e.crashes.life import live


@pytest.fixture(scope="session")
def next_week(tmp_path_factory):
    """A built project, with more in landing."""
    place = tmp_path_factory.mktemp("place") / "books"
    return list(live(tmp_path_factory.mktemp("saved"), place, EPISODES[:2]))[-1]


@pytest.fixture
def books(next_week):
    return next_week.restore()
