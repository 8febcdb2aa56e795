"""Writing a design as the files of a Power BI project (PBIP)."""

import json
import re
from collections.abc import Sequence
from uuid import NAMESPACE_URL, uuid5

from lakeweir.outputs.powerbi.design import Design
from lakeweir.outputs.powerbi.own_tables import Parameter
from lakeweir.outputs.powerbi.quoting import render
from lakeweir.outputs.powerbi.visuals import HEIGHT, WIDTH, Json, Page, placed
from lakeweir.project.files import Files, under

SCHEMA_ROOT = "https://developer.microsoft.com/json-schemas/fabric/"
_VERSIONS = {"visual": "2.9.0", "page": "2.1.0", "report": "3.3.0"}
_DEFINITION = "item/report/definition"
# By the end of a file's name.
SCHEMAS = {
    ".pbip": "pbip/pbipProperties/1.0.0",
    ".platform": "gitIntegration/platformProperties/2.0.0",
    ".pbism": "item/semanticModel/definitionProperties/1.0.0",
    ".pbir": "item/report/definitionProperties/2.0.0",
    "version.json": f"{_DEFINITION}/versionMetadata/1.0.0",
    "report.json": f"{_DEFINITION}/report/{_VERSIONS['report']}",
    "pages.json": f"{_DEFINITION}/pagesMetadata/1.0.0",
    "page.json": f"{_DEFINITION}/page/{_VERSIONS['page']}",
    "visual.json": f"{_DEFINITION}/visualContainer/{_VERSIONS['visual']}",
}
_THEME = "Lakeweir"


def schema_of(path: str) -> str | None:
    found = (schema for end, schema in SCHEMAS.items() if path.endswith(end))
    return next((f"{SCHEMA_ROOT}{schema}/schema.json" for schema in found), None)


def project_files(name: str, design: Design, parameters: Sequence[Parameter]) -> Files:
    """Return a Power BI project's files by path. The same design always gives the same bytes."""
    report, model = f"{name}.Report", f"{name}.SemanticModel"
    documents: dict[str, Json] = {
        f"{name}.pbip": {"version": "1.0", "artifacts": [{"report": {"path": report}}]},
        f"{model}/.platform": _platform("SemanticModel", design.title),
        f"{model}/definition.pbism": {"version": "4.2", "settings": {}},
        f"{report}/.platform": _platform("Report", design.title),
        f"{report}/definition.pbir": {
            "version": "4.0",
            "datasetReference": {"byPath": {"path": f"../{model}"}},
        },
        f"{report}/definition/version.json": {"version": "2.0.0"},
        f"{report}/definition/report.json": _report(),
        f"{report}/definition/pages/pages.json": {
            "pageOrder": [page.name for page in design.pages],
            "activePageName": design.pages[0].name,
        },
    }
    for page in design.pages:
        documents |= _page(f"{report}/definition/pages/{page.name}", page)
    files = {path: _json({"$schema": schema_of(path)} | each) for path, each in documents.items()}
    files |= under(f"{report}/StaticResources", _themes())
    return files | under(f"{model}/definition", _model(design, parameters))


def _model(design: Design, parameters: Sequence[Parameter]) -> Files:
    relationships = {_id(each.many.dax, each.one.dax): each for each in design.relationships}
    texts = {
        "database.tmdl": render("database.tmdl"),
        "model.tmdl": render("model.tmdl", tables=design.tables),
        "relationships.tmdl": render("relationships.tmdl", relationships=relationships),
        "expressions.tmdl": render("expressions.tmdl", parameters=parameters, dated=design.dated),
    }
    for table in design.tables:
        # Escaped as Desktop does, for what Windows does not allow in a file's name.
        file = re.sub(r'[<>:"/\\|?*%]', lambda found: f"%{ord(found[0]):02X}", table.name)
        texts[f"tables/{file}.tmdl"] = render("table.tmdl", table=table)
    return {path: f"{text}\n".encode() for path, text in texts.items()}


def _page(folder: str, page: Page) -> dict[str, Json]:
    size = {"displayOption": "FitToPage", "height": HEIGHT, "width": WIDTH}
    filters = {"filterConfig": {"filters": page.filters}} if page.filters else {}
    documents: dict[str, Json] = {
        f"{folder}/page.json": {"name": page.name, "displayName": page.title} | size | filters
    }
    for visual, position in placed(page):
        name = _id(page.name, visual.name).replace("-", "")[:20]
        content = {"name": name, "position": position, "visual": visual.content}
        documents[f"{folder}/visuals/{name}/visual.json"] = content
    return documents


def _report() -> Json:
    shared, own, file = "SharedResources", "RegisteredResources", f"{_THEME}.json"
    base = {"name": _THEME, "path": f"BaseThemes/{file}", "type": "BaseTheme"}
    custom = {"name": file, "path": file, "type": "CustomTheme"}
    return {
        "themeCollection": {
            "baseTheme": {"name": _THEME, "reportVersionAtImport": _VERSIONS, "type": shared},
            "customTheme": {"name": file, "reportVersionAtImport": _VERSIONS, "type": own},
        },
        "resourcePackages": [
            {"name": shared, "type": shared, "items": [base]},
            {"name": own, "type": own, "items": [custom]},
        ],
    }


def _themes() -> Files:
    """Return the theme as base and as custom, since Power BI may replace a base theme."""
    theme = json.loads(render("theme.json"))
    return {
        f"SharedResources/BaseThemes/{_THEME}.json": _json(theme),
        f"RegisteredResources/{_THEME}.json": _json(theme | {"name": f"{_THEME}.json"}),
    }


def _platform(kind: str, title: str) -> Json:
    config = {"version": "2.0", "logicalId": _id(kind, title)}
    return {"metadata": {"type": kind, "displayName": title}, "config": config}


def _id(*names: str) -> str:
    return str(uuid5(NAMESPACE_URL, json.dumps(["lakeweir", *names])))


def _json(document: Json) -> bytes:
    return (json.dumps(document, indent=2, ensure_ascii=False) + "\n").encode()
