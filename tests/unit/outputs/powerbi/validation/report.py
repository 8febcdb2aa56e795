"""The report, as its JSON has it: pages, visuals, their fields, and the theme."""

import re
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

from lakeweir.core.errors import Problem, suggest
from lakeweir.outputs.powerbi.visuals import Json
from tests.unit.outputs.powerbi.validation.model import SemanticModel

_CHART = {"Category": {"Column"}, "Y": {"Measure"}}
# Each kind of visual's roles, and the fields that each takes.
_ROLES: dict[str, dict[str, set[str]]] = {
    "textbox": {},
    "slicer": {"Values": {"Column"}},
    "cardVisual": {"Data": {"Measure"}},
    "tableEx": {"Values": {"Column", "Measure"}},
    **dict.fromkeys(("lineChart", "clusteredBarChart", "clusteredColumnChart"), _CHART),
}
_COLOURS = ("foreground", "background", "tableAccent", "good", "neutral", "bad")
_FONT = dict.fromkeys(("fontFace", "fontSize", "color"))
_THEME = dict.fromkeys(("name", "dataColors", *_COLOURS)) | {
    "textClasses": dict.fromkeys(("callout", "title", "header", "label"), _FONT)
}


def report_problems(
    folder: str, documents: Mapping[str, Json], model: SemanticModel
) -> Iterator[Problem]:
    for path, fault in (*_themes(folder, documents), *_pages(folder, documents)):
        yield Problem(path, 1, fault)
    for path, document in documents.items():
        if path.startswith(f"{folder}/definition/"):
            faults = (*_field_faults(document, model, {}), *_role_faults(document.get("visual")))
            yield from (Problem(path, 1, fault) for fault in faults)


def _themes(folder: str, documents: Mapping[str, Json]) -> Iterator[tuple[str, str]]:
    report = f"{folder}/definition/report.json"
    for package in documents.get(report, {}).get("resourcePackages", ()):
        for item in package["items"]:
            path = f"{folder}/StaticResources/{package['name']}/{item['path']}"
            if path in documents:
                yield from ((path, fault) for fault in _theme_faults(documents[path], _THEME))
            else:
                yield report, f"names the theme {path}, which is missing"


def _theme_faults(theme: Json, allowed: Json) -> Iterator[str]:
    for key, value in theme.items():
        if key not in allowed:
            yield f"{key!r} is no known theme property; {suggest(key, allowed)}"
        elif allowed[key]:
            yield from _theme_faults(value, allowed[key])
        elif key in (*_COLOURS, "color", "dataColors"):
            for colour in value if key == "dataColors" else [value]:
                if not re.fullmatch("#[0-9A-Fa-f]{6}", str(colour)):
                    yield f"{key} has {colour!r}, which is no colour such as #1F6F8B"


def _pages(folder: str, documents: Mapping[str, Json]) -> Iterator[tuple[str, str]]:
    root = f"{folder}/definition/pages"
    index = documents.get(f"{root}/pages.json", {})
    ours = [path for path in documents if path.startswith(f"{root}/")]
    pages = {path.split("/")[-2]: path for path in ours if path.endswith("/page.json")}
    if sorted(index.get("pageOrder", ())) != sorted(pages) or index["activePageName"] not in pages:
        yield f"{root}/pages.json", f"must list exactly the pages {', '.join(pages)}"
    for path in (path for path in ours if path.endswith(("/page.json", "/visual.json"))):
        name = documents[path].get("name", "")
        if name != path.split("/")[-2] or not re.fullmatch(r"[\w-]{1,50}", name):
            yield path, "its name must be its folder's, of at most 50 letters, digits, _ and -"
    for name, page in pages.items():
        inside = (path for path in ours if path.startswith(f"{root}/{name}/visuals/"))
        boxes = {path: _box(documents[path]["position"]) for path in inside}
        for path, (left, top, right, bottom) in boxes.items():
            size = documents[page]
            if not (0 <= left < right <= size["width"] and 0 <= top < bottom <= size["height"]):
                yield path, "does not lie within its page"
        for (path, a), (other, b) in combinations(boxes.items(), 2):
            if a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]:
                yield path, f"overlaps the visual {other.split('/')[-2]}"


def _box(at: Json) -> tuple[float, float, float, float]:
    return at["x"], at["y"], at["x"] + at["width"], at["y"] + at["height"]


def _role_faults(visual: Json | None) -> Iterator[str]:
    if visual is None:
        return
    if (kind := visual.get("visualType", "")) not in _ROLES:
        yield f"no visual {kind!r}; {suggest(kind, _ROLES)}"
        return
    roles, state = _ROLES[kind], visual.get("query", {}).get("queryState", {})
    if {role for role, each in state.items() if each["projections"]} != roles.keys():
        yield f"a {kind} needs fields in exactly these roles: {', '.join(roles)}"
        return
    for role, each in state.items():
        references = [projection["queryRef"] for projection in each["projections"]]
        if len(set(references)) < len(references):
            yield f"{role} has a field twice"
        if any(not roles[role] & projection["field"].keys() for projection in each["projections"]):
            yield f"{role} of a {kind} takes only a {' or '.join(sorted(roles[role]))}"


def _field_faults(value: Any, model: SemanticModel, aliases: dict[str, str]) -> Iterator[str]:
    """Wherever one stands: in a role, a sort order or a filter."""
    if isinstance(value, dict):
        aliases = aliases | {each["Name"]: each["Entity"] for each in value.get("From", ())}
        for kind in value.keys() & {"Column", "Measure"}:
            source = value[kind]["Expression"]["SourceRef"]
            table = source.get("Entity") or aliases.get(source.get("Source"), "")
            if fault := model.lacks(table, kind.lower(), value[kind]["Property"]):
                yield fault
        value = list(value.values())
    for each in value if isinstance(value, list) else ():
        yield from _field_faults(each, model, aliases)
