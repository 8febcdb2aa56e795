import ipaddress
import sys

import pytest
from hypothesis import settings

from tests.shop import open_shop

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def _loopback_only(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host in (None, "localhost"):
        return
    try:
        if ipaddress.ip_address(host).is_loopback:
            return
    except ValueError:
        pass
    raise RuntimeError(f"Tests reach loopback only, and something asked for {host}")


sys.addaudithook(_loopback_only)


@pytest.fixture(scope="session")
def built_shop(tmp_path_factory):
    """For tests that only read."""
    return open_shop(tmp_path_factory.mktemp("shop"))


@pytest.fixture
def shop(built_shop, tmp_path):
    """A copy of its own, which also shows that a copied project works."""
    return built_shop.copy_to(tmp_path / "a shop's [copy]")
