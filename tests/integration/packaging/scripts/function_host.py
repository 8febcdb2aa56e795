"""Plays the Functions host: `function_host.py APP SCENE [ARGUMENT]`. It prints what it finds."""

import inspect
import json
import logging
import sys
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace
from typing import get_args

import azure.functions as func
from azure.functions.meta import Datum, get_binding_registry

CONVERTERS = get_binding_registry()


def index():
    return {
        "bindings": {name: bindings(function) for name, function in FUNCTIONS.items()},
        "logs_requests": logging.getLogger("azure.core.pipeline").isEnabledFor(logging.INFO),
    }


def bindings(function):
    """The worker refuses a function whose parameters are not its bindings, by name and type."""
    parameters = dict(inspect.signature(function.get_user_function()).parameters)
    assert parameters.pop("context").annotation is func.Context
    declared = json.loads(function.get_function_json())["bindings"]
    for binding in declared:
        annotation = parameters.pop(binding["name"]).annotation
        converter = CONVERTERS.get(binding["type"])
        if binding["direction"] == "OUT":
            assert converter.check_output_type_annotation(*get_args(annotation)), binding
        else:
            assert converter.check_input_type_annotation(annotation), binding
    assert not parameters
    return declared


def call_each(message):
    failures = {}
    for name in FUNCTIONS:
        try:
            invoke(name, message)
        except Exception as error:
            failures[name] = str(error)
    return {"failures": failures}


def take_in(account):
    """Folders stand in for the storage account. All else is as it was shipped."""
    from lakeweir.adapters.local.folder import FolderStore
    from lakeweir.app import functions as hosted
    from lakeweir.cloud.environment import CloudEnvironment

    stores = [FolderStore(Path(account, name)) for name in ("landing", "lake", "export")]
    leases = SimpleNamespace(hold=lambda name: nullcontext(True))
    hosted.open_environment = lambda settings, name, credential: CloudEnvironment(
        name, settings.cloud(name), *stores, leases, lambda: datetime.now(UTC)
    )
    queued = invoke("sweep")
    for message in queued:
        invoke("on_event", message)
    invoke("on_poison", "no event")
    for timer in ("launch", "guard", "teardown", "pull"):
        invoke(timer)
    return {"queued": [queued, invoke("sweep")], "lakeweir": hosted.__file__}


def invoke(name, message=None):
    queued = []
    given = {
        "message": func.QueueMessage(body=message),
        "timer": CONVERTERS.get("timerTrigger").decode(Datum("{}", "json"), trigger_metadata={}),
        "missed": SimpleNamespace(set=queued.extend),
        "context": SimpleNamespace(invocation_id=f"{name}-1"),
    }
    call = FUNCTIONS[name].get_user_function()
    call(**{parameter: given[parameter] for parameter in inspect.signature(call).parameters})
    return queued


def refuse_the_network(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect"):
        raise RuntimeError(f"No scene needs the network, and something asked for {arguments}")


sys.addaudithook(refuse_the_network)
logging.basicConfig(level=logging.INFO, format="%(message)s")
_, app, scene, *arguments = sys.argv
sys.path.insert(0, app)
FUNCTIONS = {f.get_function_name(): f for f in __import__("function_app").app.get_functions()}
found = {"index": index, "call_each": call_each, "take_in": take_in}[scene](*arguments)
print(json.dumps(found | {"loaded": sorted({name.partition(".")[0] for name in sys.modules})}))
