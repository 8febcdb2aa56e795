"""The kinds of visual that pages are made of, as PBIR, and their layout on a page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from lakeweir.outputs.powerbi.model import Column, Measure
from lakeweir.outputs.powerbi.quoting import single_quoted
from lakeweir.project.powerbi import unique

Json = dict[str, Any]
Field = Column | Measure
WIDTH, HEIGHT = 1280, 720
_GAP = 16


@dataclass(frozen=True)
class Visual:
    name: str
    content: Json


@dataclass(frozen=True)
class Row:
    visuals: Sequence[Visual]
    height: int | None = None
    """The height in pixels. Rows without one share the remaining space equally."""
    first_share: int = 1
    """How many times as wide the first visual is as each other."""


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    rows: Sequence[Row]
    filters: Sequence[Json] = ()


def placed(page: Page) -> Iterator[tuple[Visual, Json]]:
    """Yield each visual with its position, in reading order, which is also the Tab key's."""
    rows = [row for row in page.rows if row.visuals]
    free = HEIGHT - _GAP - sum(_GAP + (row.height or 0) for row in rows)
    share = free // sum(row.height is None for row in rows)
    y, order = _GAP, 0
    for row in rows:
        height, x, count = row.height or share, _GAP, len(row.visuals)
        unit = (WIDTH - _GAP * (count + 1)) // (count - 1 + row.first_share)
        for index, visual in enumerate(row.visuals):
            width = unit * (1 if index else row.first_share)
            box = {"x": x, "y": y, "z": order, "height": height, "width": width}
            yield visual, box | {"tabOrder": order}
            x, order = x + width + _GAP, order + 1000
        y += height + _GAP


def heading(text: str) -> Visual:
    run = {"value": text, "textStyle": {"fontFamily": "Segoe UI Semibold", "fontSize": "18pt"}}
    general = [{"properties": {"paragraphs": [{"textRuns": [run]}]}}]
    return Visual("heading", {"visualType": "textbox", "objects": {"general": general}})


def slicer(name: str, column: Column, title: str, mode: str, *, only_one: bool = False) -> Visual:
    """Return a slicer, synced with the slicers of the same column on every other page."""
    objects = {"data": _set(mode=mode), "header": _set(show=True, text=title)}
    if only_one:
        objects["selection"] = _set(strictSingleSelect=True)
    group = {"groupName": _reference(column), "fieldChanges": True, "filterChanges": True}
    content = _visual("slicer", None, {"Values": [column]}, objects)
    return Visual(name, content | {"syncGroup": group})


def cards(measures: Sequence[Measure]) -> Visual:
    """Return cards that show every digit, since 1.2M cannot be reconciled with anything."""
    (value,), (layout,) = _set(labelDisplayUnits=1, fontSize=14), _set(maxTiles=len(measures))
    every = {"selector": {"id": "default"}}
    objects = {"value": [value | every], "layout": [layout | every]}
    return Visual("cards", _visual("cardVisual", None, {"Data": measures}, objects))


def line(name: str, title: str, along: Column, measure: Measure) -> Visual:
    roles = {"Category": [along], "Y": [measure]}
    return Visual(name, _visual("lineChart", title, roles, order=along))


def bars(name: str, title: str, by: Column, measure: Measure, *, ranked: bool) -> Visual:
    kind = "clusteredBarChart" if ranked else "clusteredColumnChart"
    roles = {"Category": [by], "Y": [measure]}
    return Visual(name, _visual(kind, title, roles, order=measure if ranked else by))


def table(
    name: str, title: str, fields: Sequence[Field], order: Field | None, *, totals: bool = True
) -> Visual:
    objects = {
        "columnHeaders": _set(autoSizeColumnWidth=True, columnAdjustment="growToFit"),
        "total": _set(totals=totals),
    }
    return Visual(name, _visual("tableEx", title, {"Values": fields}, objects, order))


def only_where_true(name: str, column: Column) -> Json:
    aliased = {"Expression": {"SourceRef": {"Source": "t"}}, "Property": column.name}
    among = {"Expressions": [{"Column": aliased}], "Values": [[_literal(True)]]}
    query = {
        "Version": 2,
        "From": [{"Name": "t", "Entity": column.table, "Type": 0}],
        "Where": [{"Condition": {"In": among}}],
    }
    kind = {"type": "Categorical", "filter": query, "howCreated": "User"}
    return {"name": name, "field": _field(column)} | kind


def _visual(
    kind: str,
    title: str | None,
    roles: Json,
    objects: Json | None = None,
    order: Field | None = None,
) -> Json:
    state = {role: {"projections": list(_projections(each))} for role, each in roles.items()}
    query: Json = {"queryState": state}
    if order:
        direction = "Descending" if isinstance(order, Measure) else "Ascending"
        query["sortDefinition"] = {"sort": [{"field": _field(order), "direction": direction}]}
    content: Json = {"visualType": kind, "query": query}
    if objects:
        content["objects"] = objects
    if title:
        content["visualContainerObjects"] = {
            "title": _set(show=True, text=title),
            "general": _set(altText=title),
            "padding": _set(top=8, bottom=8, left=8, right=8),
        }
    return content


def _projections(fields: Sequence[Field]) -> Iterator[Json]:
    names: list[str] = []
    for field in fields:
        names.append(unique(field.name, names))
        references = {"queryRef": _reference(field), "nativeQueryRef": names[-1]}
        caption = {} if field.caption in (None, field.name) else {"displayName": field.caption}
        yield {"field": _field(field), **references, **caption}


def _reference(field: Field) -> str:
    return f"{field.table}.{field.name}"


def _field(field: Field) -> Json:
    kind = "Measure" if isinstance(field, Measure) else "Column"
    return {kind: {"Expression": {"SourceRef": {"Entity": field.table}}, "Property": field.name}}


def _set(**properties: str | int) -> list[Json]:
    return [{"properties": {key: {"expr": _literal(value)} for key, value in properties.items()}}]


def _literal(value: str | int) -> Json:
    if isinstance(value, str):
        return {"Literal": {"Value": single_quoted(value)}}
    return {"Literal": {"Value": str(value).lower() if isinstance(value, bool) else f"{value}D"}}
