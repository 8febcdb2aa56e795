"""Assembles the catalog of the built tables from their entries, lineage and column types."""

from collections.abc import Iterable, Iterator, Mapping

from lakeweir.ingest.binding import bound_columns
from lakeweir.transform.catalog.described import Column, Described, Table, Term
from lakeweir.transform.catalog.inheritance import (
    DOMAIN,
    OWNER,
    Inheritance,
    OwnTable,
    Said,
    highest,
    own,
)
from lakeweir.transform.catalog.shapes import Shape, Spot

Tables = Mapping[str, Mapping[str, str | None]]
"""A map from each table's name to its columns, in order, and their types."""

_LAYERS = ("bronze", "seeds", "silver", "set_aside", "gold")
_LEADS = {
    "bronze": "Every delivered row of {}, as text.",
    "history": "Each state that a row of {} has had, with when it held.",
    "set_aside": "The delivered rows of {} that are not current, with the reason.",
}
_UNLISTED = ("ephemeral", "staging")


def assemble(known: Inheritance, built: Tables) -> Described:
    """Describe the project's tables, leaving out those that are not built."""
    held = {name.lower(): name for name in built}
    tables = [
        _table(known, shape, held[shape.table], built)
        for shape in known.shapes.values()
        if shape.table in held and shape.kind not in _UNLISTED
    ]
    tables += [_own_table(known, n, t, built) for n, t in own().tables.items() if n in built]
    glossary = (
        Term(
            name=name,
            meaning=term.meaning.strip(),
            columns=_dotted(_real(known, filter(None, (linked(known, c) for c in term.columns)))),
        )
        for name, term in sorted(known.catalog.glossary.items(), key=lambda t: t[0].casefold())
    )
    return Described(tables=tuple(sorted(tables, key=_sort_key)), glossary=tuple(glossary))


def linkable(known: Inheritance) -> dict[str, Shape]:
    """Return the tables that a glossary term can link to, by the name that `ref()` takes."""
    return {
        shape.name if shape.is_model else shape.table.removeprefix("silver."): shape
        for shape in known.shapes.values()
        if shape.is_model or shape.kind in ("silver", "history")
    }


def linked(known: Inheritance, link: str) -> Spot | None:
    table, _, column = link.partition(".")
    shape = linkable(known).get(table)
    return (shape.table, column) if shape and column in known.columns(shape) else None


def meaning_of(known: Inheritance, shape: Shape) -> str | None:
    said = (known.entry(shape).meaning or shape.description or "").strip()
    return f"{_LEADS.get(shape.kind, '').format(shape.name)} {said}".strip() or None


def _table(known: Inheritance, shape: Shape, name: str, built: Tables) -> Table:
    entry = known.entry(shape)
    columns = []
    for column, kind in built[name].items():
        made_from = _sources(known, shape, column.lower(), built)
        said = known.of((shape.table, column.lower()))
        is_money = said.is_money or _adds_money(known, (shape.table, column.lower()), kind)
        described = _column(column, kind, said, shape.grain)
        columns.append(described.changed(made_from=_dotted(made_from), is_money=is_money))
    origins = [known.entry(s).source or "" for s in _entities_above(known, shape)]
    return Table(
        name=name,
        meaning=meaning_of(known, shape),
        owner=entry.owner,
        domain=entry.domain,
        source=entry.source or "; ".join(sorted(set(origins) - {""})) or None,
        refresh=entry.refresh,
        grain=shape.grain,
        personal=highest(column.personal for column in columns),
        upstream=tuple(dict.fromkeys(_real_tables(known, shape.upstream))),
        columns=tuple(columns),
    )


def _sources(known: Inheritance, shape: Shape, column: str, built: Tables) -> Iterable[Spot]:
    if shape.kind == "silver" and column in (entity := known.entities[shape.name]).read_columns:
        (bronze,) = shape.upstream
        headers = (name for name in built.get(bronze, ()) if not name.startswith("_"))
        return [(bronze, header) for header in bound_columns(entity, column, headers)]
    return _real(known, shape.columns[column].sources if column in shape.columns else ())


def _own_table(known: Inheritance, name: str, table: OwnTable, built: Tables) -> Table:
    columns = []
    for column, kind in built[name].items():
        entry = table.columns.get(column) or own().columns.get(column)
        said = known.own_column(entry, known.entities) if entry else Said()
        columns.append(_column(column, kind, said, table.grain))
    aside = (f"set_aside.{entity}" for entity in known.entities)
    return Table(
        name=name,
        meaning=table.meaning,
        owner=OWNER,
        domain=DOMAIN,
        source=OWNER,
        refresh="Each run",
        grain=table.grain,
        personal=highest(column.personal for column in columns),
        upstream=tuple(filter(built.__contains__, aside)) if name.startswith("silver.") else (),
        columns=tuple(columns),
    )


def _column(name: str, kind: str | None, said: Said, grain: Iterable[str]) -> Column:
    is_key = name.lower() in map(str.lower, grain)
    return Column(
        name=name, type=kind, meaning=said.meaning, personal=said.treated_as, is_key=is_key
    )


def _adds_money(known: Inheritance, spot: Spot, kind: str | None) -> bool:
    """Whether a column is a decimal computed from money, and not declared as `not_money`."""
    if not (kind or "").startswith("decimal"):
        return False
    waiting, seen = [spot], set()
    while waiting:
        table, column = at = waiting.pop()
        shape = known.shapes[table]
        if known.of(at).is_money:
            return True
        if shape.is_model and at not in seen and column not in shape.not_money:
            seen.add(at)
            waiting += shape.columns[column].sources if column in shape.columns else ()
    return False


def _real(known: Inheritance, spots: Iterable[Spot]) -> Iterator[Spot]:
    """Replace each column of an ephemeral model or staging view with its sources."""
    for table, column in spots:
        if known.shapes[table].kind not in _UNLISTED:
            yield table, column
        elif flow := known.shapes[table].columns.get(column):
            yield from _real(known, flow.sources)


def _real_tables(known: Inheritance, tables: Iterable[str]) -> Iterator[str]:
    for table in tables:
        shape = known.shapes.get(table)
        if shape and shape.kind in _UNLISTED:
            yield from _real_tables(known, shape.upstream)
        elif not table.startswith("batch."):
            yield table


def _entities_above(known: Inheritance, shape: Shape) -> Iterator[Shape]:
    waiting, seen = [shape], set()
    while waiting:
        each = waiting.pop()
        if not each.is_model:
            yield each
        elif each.table not in seen:
            seen.add(each.table)
            waiting += (known.shapes[table] for table in each.upstream if table in known.shapes)


def _dotted(spots: Iterable[Spot]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(".".join, spots)))


def _sort_key(table: Table) -> tuple[bool, int, str]:
    schema = table.name.partition(".")[0]
    return schema == "ops", (*_LAYERS, schema).index(schema), table.name
