from contextlib import closing

import pytest

from tests.integration.cloud.guarded import Guarded
from tests.integration.cloud.harness import Cloud, Services


@pytest.fixture(scope="package")
def services(tmp_path_factory):
    with Services.started(tmp_path_factory.mktemp("services")) as services:
        yield services


@pytest.fixture
def cloud(services, tmp_path):
    with closing(Cloud.of_payments(tmp_path / "project", services)) as cloud:
        yield cloud


@pytest.fixture
def guarded(services, tmp_path, monkeypatch):
    with closing(Guarded.of_payments(tmp_path / "project", services)) as guarded:
        monkeypatch.setattr("lakeweir.app.bootstrap.azure.now", guarded.clock)
        yield guarded
