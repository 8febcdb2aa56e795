import pytest

from tests.integration.periods.books import Firm, open_firm


@pytest.fixture(scope="session")
def closed_firm(tmp_path_factory):
    """For tests that only read."""
    firm = open_firm(tmp_path_factory.mktemp("firm"))
    firm.run()
    firm.ok("close", "2026-01", "--by", "ada")
    return firm


@pytest.fixture
def firm(closed_firm, tmp_path):
    return Firm(closed_firm.copy_to(tmp_path / "firm").root)
