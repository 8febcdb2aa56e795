from contextlib import closing

import pytest

from tests.integration.pull.pulling import Pulling
from tests.standins.api import SECRETS, Api


@pytest.fixture
def api(monkeypatch):
    for name, value in (SECRETS | {"no_proxy": "127.0.0.1"}).items():
        monkeypatch.setenv(name, value)
    with closing(Api()) as api:
        yield api


@pytest.fixture
def pulling(tmp_path):
    return Pulling(tmp_path)
