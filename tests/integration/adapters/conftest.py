from contextlib import closing

import pytest

from tests.standins.azure.management import ManagementServer
from tests.standins.certificate import Certificate


@pytest.fixture(scope="package")
def certificate(tmp_path_factory):
    return Certificate(tmp_path_factory.mktemp("certificate"))


@pytest.fixture
def azure(certificate, monkeypatch):
    for name, value in certificate.environment.items():
        monkeypatch.setenv(name, value)
    with closing(ManagementServer(certificate)) as server:
        yield server
