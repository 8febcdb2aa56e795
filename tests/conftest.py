import gc
import ipaddress
import os
import signal
import socket

import pytest
import requests
from hypothesis import settings
from xdist.scheduler import LoadScopeScheduling

from lakeweir.cli.session import Session
from tests.dbt_shortcuts import take_shortcuts
from tests.lakehouse import Lakehouse
from tests.shop import open_shop
from tests.standins.engine import Engine

_LONGEST = (
    "tests/e2e/parity/",
    "tests/e2e/lumen_ridge/",
    "tests/integration/cloud/",
    "tests/e2e/examples/",
)
_TOGETHER = (
    "tests/e2e/parity/",
    "tests/e2e/lumen_ridge/test_demo",
    "tests/integration/pull/postgres/",
)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def _require_loopback(host):
    if host in (None, "localhost"):
        return
    try:
        if ipaddress.ip_address(host).is_loopback:
            return
    except ValueError:
        pass
    raise RuntimeError(f"Tests reach loopback only, and something asked for {host}")


def _keep_to_loopback():
    """An audit hook would do this too, and be called for every `id()` that dbt takes."""
    resolve = socket.getaddrinfo

    def getaddrinfo(host, *arguments, **options):
        _require_loopback(host)
        return resolve(host, *arguments, **options)

    def checked(connect):
        def method(self, address):
            if isinstance(address, tuple):
                _require_loopback(address[0])
            return connect(self, address)

        return method

    socket.getaddrinfo = getaddrinfo
    socket.socket.connect = checked(socket.socket.connect)
    socket.socket.connect_ex = checked(socket.socket.connect_ex)
    # Loopback needs no proxy, and `requests` reads the whole environment for one on every call.
    requests.sessions.get_environ_proxies = lambda *_, **__: {}


_keep_to_loopback()
take_shortcuts()
# A shell starts a background job deaf to Ctrl-C, which some tests press.
signal.signal(signal.SIGINT, signal.default_int_handler)


class _Together(LoadScopeScheduling):
    """Modules that share what is slow to start, such as Apache Spark, go to one worker."""

    def _split_scope(self, nodeid):
        return next(filter(nodeid.startswith, _TOGETHER), super()._split_scope(nodeid))


def pytest_collection_modifyitems(items):
    """The longest modules go first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: not item.nodeid.startswith(_LONGEST))


def pytest_xdist_make_scheduler(config, log):
    return _Together(config, log) if config.getvalue("dist") == "loadscope" else None


@pytest.fixture(scope="module", autouse=True)
def _spare_the_collector():
    """What earlier modules have left would otherwise be walked again and again."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _fetch_no_packages(tmp_path_factory):
    """The job's pins are on an index. Tests of their fetching bring a lock and wheels."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WEIR_JOB_REQUIREMENTS", os.devnull)
        patch.setenv("WEIR_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def built_shop(tmp_path_factory):
    """For tests that only read."""
    return open_shop(tmp_path_factory.mktemp("shop"))


@pytest.fixture(scope="session")
def moved_shop(built_shop, tmp_path_factory):
    """dbt parses a project afresh in each new place, so all copies take turns in one."""
    place = tmp_path_factory.mktemp("copies") / "a shop's [copy]"
    with Session(built_shop.copy_to(place).root).pipeline() as pipeline:
        pipeline.dbt.parse()
    return Lakehouse(place.rename(tmp_path_factory.mktemp("untouched") / place.name)), place


@pytest.fixture
def shop(moved_shop, tmp_path):
    """A copy of its own, which also shows that a copied project works."""
    untouched, place = moved_shop
    yield untouched.copy_to(place)
    place.parent.rename(tmp_path / "shop as left")


@pytest.fixture(scope="session")
def sail(tmp_path_factory):
    with Engine.sail(tmp_path_factory.mktemp("sail")) as engine:
        yield engine


def pytest_make_parametrize_id(val, argname):
    """Packed bytes hold the time, and workers that name a test differently refuse to run."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture
def sent(monkeypatch):
    """The statements that DuckDB is sent through the warehouse port, without quotes."""
    from lakeweir.adapters.duckdb.warehouse import DuckDBWarehouse

    statements = []

    def noting(method):
        def send(warehouse, sql, *parameters):
            statements.append(sql.replace('"', "").strip())
            return method(warehouse, sql, *parameters)

        return send

    for name in ("query", "_run"):
        monkeypatch.setattr(DuckDBWarehouse, name, noting(getattr(DuckDBWarehouse, name)))
    return statements
