"""Plays a serverless wheel task: `wheel_task.py HOST PACKAGE ENTRY_POINT [--NAME=VALUE...]`."""

import itertools
import sys
from importlib.metadata import distribution
from types import SimpleNamespace

_, host, package, entry_point, *parameters = sys.argv
tokens = (f"made-up-{number}" for number in itertools.count(1))

# Where the SDK looks for the job's sign-in. This one has a new token each time that it is asked.
sys.modules["databricks.sdk.runtime"] = SimpleNamespace(
    init_runtime_native_unified=None,
    init_runtime_native_auth=lambda: (host, lambda: {"Authorization": f"Bearer {next(tokens)}"}),
    init_runtime_repl_auth=None,
    init_runtime_legacy_auth=None,
)


def refuse_ports(event, arguments):
    if event == "socket.bind":
        raise PermissionError("Serverless compute may allow no port.")


sys.addaudithook(refuse_ports)
sys.argv = [package, *parameters]
(entry,) = distribution(package).entry_points.select(name=entry_point)
entry.load()()
