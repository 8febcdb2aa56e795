import pytest

from tests.standins.engine import Engine


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    with Engine.spark(tmp_path_factory.mktemp("spark")) as engine:
        yield engine
