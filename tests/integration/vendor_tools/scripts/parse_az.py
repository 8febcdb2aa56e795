"""Gives az's refusal of each command, or null. It ends each once it is parsed, and runs none."""

import io
import json
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from azure.cli.core import __version__, get_default_cli
from knack.events import EVENT_INVOKER_POST_PARSE_ARGS


class Parsed(BaseException):
    """az lets this through."""


def stop(*_, **__):
    raise Parsed


def refuse_the_network(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect"):
        print(f"Parsing needs no network, and az asked for {arguments}", file=sys.__stderr__)
        os._exit(1)  # az would swallow an exception.


def refusal_of(words):
    az, said = get_default_cli(), io.StringIO()
    az.register_event(EVENT_INVOKER_POST_PARSE_ARGS, stop)
    az.logging.configure = lambda _: None  # Its handlers would keep the first command's stream.
    try:
        with redirect_stderr(said), redirect_stdout(said):
            az.invoke(words, out_file=said)
    except Parsed:
        return None
    except SystemExit:
        pass
    return said.getvalue().strip() or "It was not parsed."


sys.addaudithook(refuse_the_network)
home = Path(os.environ["AZURE_CONFIG_DIR"])
subscription = {
    "id": "made-up",
    "name": "SUBSCRIPTION",
    "tenantId": "made-up",
    "state": "Enabled",
    "isDefault": True,
    "environmentName": "AzureCloud",
    "user": {"name": "ada@example.com", "type": "user"},
}
(home / "azureProfile.json").write_text(json.dumps({"subscriptions": [subscription]}))
# Without this it looks for a newer release.
(home / "versionCheck.json").write_text(json.dumps({"versions": {"core": {"local": __version__}}}))
print(json.dumps([refusal_of(words) for words in json.load(sys.stdin)]))
