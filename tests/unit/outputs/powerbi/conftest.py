import pytest

from tests.unit.outputs.powerbi.cafe import project


@pytest.fixture(scope="session")
def cafe():
    return project()
