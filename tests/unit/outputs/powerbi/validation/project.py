"""Static validation of one project. It sees only the bytes, and nothing of how they were made."""

import codecs
import json
from collections.abc import Iterator, Mapping

from lakeweir.core.errors import Problem
from lakeweir.outputs.powerbi.pbip import schema_of
from lakeweir.outputs.powerbi.visuals import Json
from lakeweir.project.files import Files
from tests.unit.outputs.powerbi.validation.model import SemanticModel
from tests.unit.outputs.powerbi.validation.queries import GoldColumns
from tests.unit.outputs.powerbi.validation.report import report_problems

_REQUIRED = {
    "Report": (
        *(".platform", "definition.pbir", "definition/version.json"),
        *("definition/report.json", "definition/pages/pages.json"),
    ),
    "SemanticModel": (".platform", "definition.pbism", "definition/database.tmdl"),
}


def validate(name: str, files: Files, gold: GoldColumns) -> list[Problem]:
    problems: list[Problem] = []
    texts = dict(_texts(files, problems))
    documents = dict(_documents(texts, problems))
    model = SemanticModel.read(f"{name}.SemanticModel", texts, problems)
    # A file that did not parse would show up again as everything that it should have held.
    if not problems:
        problems += _missing(name, files)
    if not problems:
        problems += (Problem(path, 1, fault) for path, fault in _link_faults(name, documents))
        problems += model.problems(gold)
        problems += report_problems(f"{name}.Report", documents, model)
    return sorted(set(problems))


def _texts(files: Files, problems: list[Problem]) -> Iterator[tuple[str, str]]:
    for path, content in files.items():
        if content.startswith(codecs.BOM_UTF8):
            problems.append(Problem(path, 1, "starts with a byte-order mark"))
        try:
            yield path, content.decode("utf-8-sig")
        except UnicodeDecodeError:
            problems.append(Problem(path, 1, "is not UTF-8"))


def _documents(texts: Mapping[str, str], problems: list[Problem]) -> Iterator[tuple[str, Json]]:
    for path in (path for path in texts if not path.endswith(".tmdl")):
        try:
            document = json.loads(texts[path])
        except json.JSONDecodeError as error:
            problems.append(Problem(path, error.lineno, f"is not JSON: {error.msg}"))
            continue
        if (schema := schema_of(path)) and document.get("$schema") != schema:
            problems.append(Problem(path, 1, f"needs the $schema {schema}"))
        yield path, document


def _missing(name: str, files: Files) -> Iterator[Problem]:
    inside = (f"{name}.{kind}/{path}" for kind, paths in _REQUIRED.items() for path in paths)
    return (Problem(p, 1, "is missing") for p in (f"{name}.pbip", *inside) if p not in files)


def _link_faults(name: str, documents: Mapping[str, Json]) -> Iterator[tuple[str, str]]:
    if documents[f"{name}.pbip"].get("artifacts") != [{"report": {"path": f"{name}.Report"}}]:
        yield f"{name}.pbip", "must list the report, and nothing else; the report names the model"
    pbir, model = f"{name}.Report/definition.pbir", f"../{name}.SemanticModel"
    if documents[pbir].get("datasetReference") != {"byPath": {"path": model}}:
        yield pbir, f"must refer to {model}"
    for kind in _REQUIRED:
        if documents[path := f"{name}.{kind}/.platform"].get("metadata", {}).get("type") != kind:
            yield path, f"must have the type {kind}"
