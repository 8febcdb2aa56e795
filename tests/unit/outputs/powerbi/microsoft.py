"""Microsoft's own checks: its JSON schemas, its report validator, and its Power Query parser."""

import json
import os
import subprocess
from functools import cache
from pathlib import Path

import pytest
from jsonschema import Draft7Validator
from referencing import Registry
from referencing.jsonschema import DRAFT7

from lakeweir.project.files import write

_SCHEMAS = os.environ.get("WEIR_POWERBI_SCHEMAS")
_PACKAGES = Path(__file__).parents[4] / ".venv/powerbi/node_modules"

needs_schemas = pytest.mark.skipif(
    not _SCHEMAS,
    reason="Clone https://github.com/microsoft/json-schemas, and set WEIR_POWERBI_SCHEMAS to "
    "the folder that holds its fabric/.",
)


@cache
def _registry():
    """By path, since some `$id`s differ from their files' names."""
    resources = []
    for file in Path(_SCHEMAS, "fabric").rglob("*.json"):
        address = f"https://developer.microsoft.com/json-schemas/{file.relative_to(_SCHEMAS)}"
        schema = json.loads(file.read_bytes()) | {"$id": address}
        resources.append((address, DRAFT7.create_resource(schema)))
    return Registry().with_resources(resources).crawl()


def schema_errors(project):
    """Microsoft's validator checks the themes, whose schema is not among these."""
    errors = []
    for path, content in project.files.items():
        if not path.endswith(".tmdl") and "/StaticResources/" not in path:
            document = json.loads(content)
            validator = Draft7Validator({"$ref": document["$schema"]}, registry=_registry())
            errors += [f"{path}: {error.message}" for error in validator.iter_errors(document)]
    return errors


def report_diagnostics(project, folder):
    """Errors and warnings, by code. Only its schema check would use the network."""
    write(project.files, folder)
    (pbip,) = (path for path in project.files if path.endswith(".pbip"))
    program = _PACKAGES / "@microsoft/powerbi-report-authoring-cli/dist/cli.js"
    found = _node(program, "validate", "--no-schema", folder / pbip)["data"]
    assert (found["result"] == "succeeded") == ("diagnostics" not in found)
    return found.get("diagnostics", {})


def query_errors(*projects):
    queries = {}
    for model in (project.model for project in projects):
        partitions = (each for table in model.tables.values() for each in table.all("partition"))
        for each in (*model.root.all("expression"), *partitions):
            queries[each.file, each.name] = (each.all("source") or [each])[0].expression
    script = Path(__file__).with_name("parse_queries.js")
    errors = _node(script, _PACKAGES, given=json.dumps(list(queries.values())))
    return {name: error for (_, name), error in zip(queries, errors, strict=True) if error}


def _node(*arguments, given=""):
    assert _PACKAGES.exists(), "Run `make .venv/powerbi/.ready` first."
    done = subprocess.run(["node", *arguments], input=given, capture_output=True, text=True)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)
