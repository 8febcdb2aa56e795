"""What the Functions need of Azure, found by reading their source and by running them."""

import ast
import json
import re
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import grimp
import pytest
from azure.core.pipeline.transport import RequestsTransport

from lakeweir.app import functions
from lakeweir.guard.generation import GENERATION
from tests.integration.cloud.guarded import Guarded
from tests.integration.cloud.scheduled import hourly_pull
from tests.integration.cloud.unrecorded import BY_ITS_ROLE, Unrecorded
from tests.integration.infra.policy.roles import BLOBS, Call
from tests.standins.azure import arm
from tests.unit.ingest.dock import GOOD

GROUP, LAKE, VAULT = "<the workspace's group>", "<the lake>", "azurerm_key_vault.this"
"""What a call's scope has for these, where the stand-ins have names of their own."""

_VERBS = {"GET": "read", "HEAD": "read", "PUT": "write", "DELETE": "delete"}
_READ_OF_A_SETTING = re.compile(r'\b(?:environ|getenv)\b(?:(?:\.get\(|\[|\()"(\w+)")?')


@dataclass
class Needs:
    settings: set
    bindings: list
    """Of queues."""
    calls: set

    @classmethod
    def observe(cls, root, services):
        return cls(_settings_read(), _queue_bindings(), _calls_made(root, services))


def _imports_in(file):
    nodes = ast.walk(ast.parse(file.read_text())) if file.exists() else ()
    found = (node for node in nodes if isinstance(node, ast.ImportFrom))
    return [(node.module, name.name) for node in found for name in node.names]


def _import_graph():
    """With an edge to the module behind each name that a package's stub exports."""
    graph = grimp.build_graph("lakeweir", cache_dir=None)
    files = {module: Path(find_spec(module).origin) for module in graph.modules}
    behind = {
        (package, name): f"{package}.{module or name}"
        for package, file in files.items()
        for module, name in _imports_in(file.with_suffix(".pyi"))
    }
    for module, file in files.items():
        for imported in filter(None, map(behind.get, _imports_in(file))):
            graph.add_import(importer=module, imported=imported)
    for channel in graph.find_children(channels := "lakeweir.outputs.alerts.channels"):
        graph.add_import(importer=channels, imported=channel)  # They are loaded by name.
    return graph


def _settings_read():
    entry = functions.__name__
    reached = _import_graph().find_upstream_modules(entry)
    sources = (Path(find_spec(module).origin).read_text() for module in {entry, *reached})
    names = {name for source in sources for name in _READ_OF_A_SETTING.findall(source)}
    assert "" not in names, "Something reads the environment without naming a setting."
    return names


def _queue_bindings():
    from function_app import app

    declared = (json.loads(function.get_function_json()) for function in app.get_functions())
    return [each for function in declared for each in function["bindings"] if "queueName" in each]


def _calls_made(root, services):
    with (
        closing(Guarded.of_payments(root, services)) as cloud,
        hourly_pull(cloud, services.certificate) as (_, vault),
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setattr("lakeweir.app.bootstrap.azure.now", cloud.clock)
        entering = _enter_a_new_workspace(cloud, services)
        events = _set_the_scene(cloud)
        with _recording() as sent:
            _run_every_trigger(cloud, events)
        assert cloud.arm.deletes == [arm.WORKSPACE, arm.GATEWAY, arm.PUBLIC_IP]
        storage = (each for each in sent if each.url.startswith(services.azurite.blob_url))
        signed_in = (each for each in cloud.azure.requests if "authorization" in each.headers)
        managing = (call for each in signed_in for call in _management_calls(each, cloud))
        return {
            *map(_storage_call, storage),
            *managing,
            *entering,
            *map(_vault_call, vault.requests),
        }


def _enter_a_new_workspace(cloud, services):
    """Databricks asks Azure about a caller who names the workspace's id."""
    cloud.lake.delete(cloud.lake.stat(GENERATION))
    with (
        closing(Unrecorded(cloud, services.certificate)) as new,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("WEIR_SECOND_LINE_CLIENT_ID", "second-line")
        new.build()
        functions.guard(cloud.root, "guard")
    cloud.change_generation()
    group = cloud.environment.settings.names.workspace_group
    named = {each.headers[BY_ITS_ROLE].replace(group, GROUP) for each in new.server.requests}
    return {_call(workspace, "assignWorkspaceAdmin/action") for workspace in named}


def _set_the_scene(cloud):
    """A delivery, and a trial about to end in a network to which Databricks has added a policy."""
    cloud.configure(teardown=True)
    cloud.arm.set_sku("trial")
    cloud.change_generation(trial_ends_at=cloud.now + timedelta(hours=1))
    policy = f"{arm.GROUP}/providers/Microsoft.Network/networkIntentPolicies/databricks"
    for subnet in arm.SUBNETS:
        cloud.arm.properties(subnet)["networkIntentPolicies"] = [{"id": policy}]
    return cloud.send("payment", "1", GOOD)


def _run_every_trigger(cloud, events):
    cloud.handle(*events)
    functions.pull(cloud.root, "pull")
    cloud.sweep()
    functions.on_poison(cloud.root, b"no event", "poison")
    functions.launch(cloud.root, "launch")
    functions.guard(cloud.root, "guard")
    for _ in range(6):
        functions.teardown(cloud.root, "teardown")
        cloud.arm.finish()
        cloud.wait(minutes=5)


@contextmanager
def _recording():
    sent, send = [], RequestsTransport.send

    def record(transport, request, **options):
        sent.append(request)
        return send(transport, request, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(RequestsTransport, "send", record)
        yield sent


def _storage_call(request):
    """Listing counts as reading blobs, and a lease or a block as writing one."""
    _, _, container, *blob = urlsplit(request.url).path.split("/")
    assert blob or "comp=list" in request.url, f"{request.url} is about the container itself"
    scope = f"{LAKE}/blobServices/default/containers/{container}"
    return Call(f"{BLOBS}/{_VERBS[request.method]}", scope)


def _vault_call(request):
    assert (request.method, request.path.strip("/").count("/")) == ("GET", 1), request.path
    return Call("Microsoft.KeyVault/vaults/secrets/getSecret/action", VAULT)


def _management_calls(request, cloud):
    """Writing a resource also joins each that it links to."""
    path = request.path.replace(cloud.environment.settings.names.workspace_group, GROUP)
    verb = "read" if path.endswith("/query") else _VERBS[request.method]
    linked = re.findall(r'"id": "([^"]+)"', json.dumps(request.fields.get("properties")))
    return [_call(path, verb), *(_call(resource_id, "join/action") for resource_id in linked)]


def _call(resource_id, verb):
    provider, *path = resource_id.rpartition("/providers/")[2].split("/")
    scope = resource_id.replace(arm.GROUP.rpartition("/")[2], GROUP)
    return Call("/".join([provider, *path[::2], verb]), scope)
