"""Validates the catalog: finds entries for unknown tables or columns, and missing entries."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from lakeweir.core.errors import ConfigError, Problem, suggest
from lakeweir.project.load import Project
from lakeweir.project.parsing import Document, Place, dotted
from lakeweir.transform.catalog.assembly import linkable
from lakeweir.transform.catalog.inheritance import Inheritance, own
from lakeweir.transform.catalog.shapes import Shape, Spot

_CLASSES = "none, pseudonym, direct or sensitive"


def require_sound(known: Inheritance) -> None:
    """Raise if a catalog file is broken or an entry misspelt, which could hide personal data."""
    if problems := [*known.catalog.problems, *drift(known)]:
        raise ConfigError(problems)


def drift(known: Inheritance) -> Iterator[Problem]:
    """Yield the entries and glossary links that name no existing table or column."""
    catalog, tables = known.catalog, linkable(known)
    models = {name: shape for name, shape in tables.items() if shape.is_model}
    for name, entry in catalog.models.items():
        if name in tables and name not in models:
            advice = f"comes from the rules; describe it under entities.{tables[name].name}"
            yield catalog.problem(("models", name), advice)
        elif name not in models:
            yield catalog.problem(("models", name), f"no such dbt model; {suggest(name, models)}")
        else:
            columns = known.columns(models[name])
            for column in entry.columns.keys() - columns:
                message = f"no such column in {models[name].file}; {suggest(column, columns)}"
                yield catalog.problem(("models", name, "columns", column), message)
    schemas = {table.partition(".")[0] for table in known.shapes}
    for name, term in catalog.glossary.items():
        for index, link in enumerate(term.columns):
            table, _, column = link.partition(".")
            place = ("glossary", name, "columns", index)
            if table not in tables and table in schemas:
                yield catalog.problem(place, "write it as table.column, without the schema")
            elif table not in tables:
                message = f"no entity or model {table!r}; {suggest(table, tables)}"
                yield catalog.problem(place, message)
            elif column not in (columns := known.columns(tables[table])):
                message = f"{table} has no column {column!r}; {suggest(column, columns)}"
                yield catalog.problem(place, message)


def gaps(known: Inheritance, project: Project) -> Iterator[Problem]:
    """Yield each missing catalog entry, such as a column's `personal`, where it should go."""
    root = project.layout.root
    rules = cache(lambda file: Document.read(root / file, root))

    def problem(shape: Shape, place: Place, message: str) -> Problem:
        """Return a problem located at the table's catalog entry, or else at its definition."""
        full = ("models" if shape.is_model else "entities", shape.name, *place)
        if known.catalog.has(full):
            return known.catalog.problem(full, message)
        text = f"{dotted(full)}: {message}. It has no entry under catalog/ yet"
        if not shape.is_model:
            file = project.source_of(shape.name).file
            return Problem(file, rules(file).line(full), text)
        line = _last_mention(root / shape.file, str(place[-1])) if place else 1
        return Problem(shape.file, line, text)

    for shape in known.shapes.values():
        if shape.kind in ("silver", "model"):
            found = list(_personal_gaps(known, shape))
            found += _other_gaps(known, shape) if project.settings.catalog_complete else ()
            yield from (problem(shape, *gap) for gap in found)


def _personal_gaps(known: Inheritance, shape: Shape) -> Iterator[tuple[Place, str]]:
    unknown = f"its lineage is unknown, since {shape.untraced}"
    if shape.is_open and not known.columns(shape):
        if inflow := known.of((shape.table, "*")).inflow:
            advice = "list its columns here, each with `personal`"
            yield (), f"{unknown}, so {_personal(known, inflow)} may flow into any column; {advice}"
        return
    for column in known.columns(shape):
        inflow = known.of((shape.table, column)).inflow
        if inflow and not _is_inherited(known, shape, column, "personal"):
            how = f"may flow into it ({unknown})" if shape.untraced else "flows into it"
            message = f"{_personal(known, inflow)} {how}; give it `personal`: {_CLASSES}"
            yield ("columns", column), message


def _other_gaps(known: Inheritance, shape: Shape) -> Iterator[tuple[Place, str]]:
    why = "which catalog_complete asks for"
    entry = known.entry(shape)
    given = {"meaning": entry.meaning or shape.description, "owner": entry.owner}
    given["domain"] = entry.domain
    if missing := [f"`{key}`" for key, text in given.items() if not (text or "").strip()]:
        yield (), f"give it {' and '.join(missing)}, {why}"
    if shape.is_open and not known.columns(shape):
        yield (), f"list its columns, {why}; they are unknown, since {shape.untraced}"
    for column in known.columns(shape):
        said = known.of((shape.table, column))
        given = {"meaning": said.meaning, "personal": said.treated_as}
        unsaid = (key for key, value in given.items() if value is None)
        if missing := [f"`{k}`" for k in unsaid if not _is_inherited(known, shape, column, k)]:
            yield ("columns", column), f"give it {' and '.join(missing)}, {why}"


def _is_inherited(known: Inheritance, shape: Shape, column: str, key: str) -> bool:
    """Whether a column may inherit its missing `key`, such as `meaning`, from upstream."""
    if not shape.is_model and column in own().columns:
        return True
    flow = shape.columns.get(column)
    if not flow or not (shape.is_model or known.entities[shape.name].columns[column].compute):
        return False
    is_clean = key == "personal" and not known.of((shape.table, column)).inflow
    unsaid = [spot for spot in flow.sources if getattr(known.of(spot), key) is None]
    if key == "personal" and not is_clean:
        unsaid = [spot for spot in unsaid if known.of(spot).inflow]
    return (flow.is_copy or is_clean) and any(_is_reported(known, spot, key) for spot in unsaid)


def _is_reported(known: Inheritance, spot: Spot, key: str) -> bool:
    shape = known.shapes[spot[0]]
    return shape.kind != "ephemeral" or _is_inherited(known, shape, spot[1], key)


def _personal(known: Inheritance, spot: Spot) -> str:
    shape = known.shapes[spot[0]]
    table = shape.name if shape.kind == "ephemeral" else shape.table
    return f"{table}.{spot[1]} ({known.of(spot).treated_as})"


def _last_mention(file: Path, column: str) -> int:
    lines = file.read_text("utf-8", "replace").split("\n") if file.is_file() else []
    named = re.compile(rf"(?<![\w.]){re.escape(column)}\b\W*$|\bas {re.escape(column)}\b", re.I)
    return max((n for n, line in enumerate(lines, start=1) if named.search(line)), default=1)
