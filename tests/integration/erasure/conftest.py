import pytest

from tests.integration.erasure.store import open_store
from tests.integration.periods.books import Firm


@pytest.fixture(scope="session")
def loaded_store(tmp_path_factory):
    """For tests that only read. Ada's second invoice is written off, and the reason names her."""
    store = open_store(tmp_path_factory.mktemp("store"))
    store.run(status=1)
    store.ok("break", "accept", "paid", "INV-2", "--reason", "Ada Vexworth will not pay")
    store.run()
    return store


@pytest.fixture
def store(loaded_store, tmp_path):
    return Firm(loaded_store.copy_to(tmp_path / "store").root)
