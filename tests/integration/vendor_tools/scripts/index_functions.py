"""Asks Microsoft's runtime to index an app, as the host does when an instance starts."""

import asyncio
import json
import sys
from types import SimpleNamespace

import azure_functions_runtime as runtime


class Message(SimpleNamespace):
    """The worker gives the runtime its gRPC messages' classes, which are in no package."""

    Failure, Success = "Failure", "Success"
    out, inout, undefined = 1, 2, 0


class Messages:
    def __getattr__(self, name):
        return Message


async def index(app):
    start = Message(capabilities={}, function_app_directory=app)
    request = Message(request=Message(worker_init_request=start), properties={"protos": Messages()})
    result = (await runtime.worker_init_request(request)).result
    if result.status != Message.Success:
        return {"error": result.exception.message}
    indexed = (await runtime.functions_metadata_request(request)).function_metadata_results
    return {f.name: sorted(binding.type for binding in f.bindings.values()) for f in indexed}


app = json.load(sys.stdin)
sys.path.insert(0, app)
print(json.dumps(asyncio.run(index(app))))
