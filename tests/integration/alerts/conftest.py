from contextlib import closing

import pytest

from tests.standins.certificate import Certificate
from tests.standins.chat import Webhooks


@pytest.fixture(scope="session")
def trusted(tmp_path_factory):
    return Certificate(tmp_path_factory.mktemp("tls"))


@pytest.fixture
def hooks(trusted, monkeypatch):
    """The secrets SLACK, TEAMS and WEBHOOK hold the addresses of channels so named."""
    with closing(Webhooks(trusted)) as server:
        addresses = {k.upper(): server.address(k, k) for k in ("slack", "teams", "webhook")}
        for name, value in (addresses | trusted.environment).items():
            monkeypatch.setenv(name, value)
        yield server
