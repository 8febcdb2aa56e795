"""The catalog as the report shows it: limited in size, with upstream and downstream lineage."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from lakeweir.core.escaping import MASKED
from lakeweir.ingest.binding import undeclared_columns
from lakeweir.outputs.report.bounded import Bounded, first
from lakeweir.project.rules.entities import Entity
from lakeweir.transform.catalog import Column, Described, Table, Term

_LAYERS = ("gold", "silver", "bronze")
_MOST_COLUMNS, _MOST_OF_A_TABLE, _MOST_TERMS = 4000, 120, 300


@dataclass(frozen=True)
class Entry:
    table: Table
    columns: Bounded[Column]
    downstream: tuple[str, ...]


@dataclass(frozen=True)
class Catalog:
    entries: Bounded[Entry]
    glossary: Bounded[Term]
    anchors: Mapping[str, str]
    """A generated HTML id for each table shown, since a table's name may not be a safe id."""
    meanings: Mapping[str, str]
    """The meaning of each table and column, by `schema.table` or `schema.table.column`."""
    problems: tuple[str, ...]

    @property
    def layers(self) -> dict[str, list[Entry]]:
        layers: dict[str, list[Entry]] = {}
        for entry in self.entries.shown:
            layers.setdefault(entry.table.name.partition(".")[0], []).append(entry)
        return layers

    def label(self, column: str) -> str:
        """Return a column's display name, spelt as in the glossary if there: `ggr` gives GGR."""
        words = column.replace("_", " ")
        terms = (term.name for term in self.glossary.shown if term.name.lower() == words.lower())
        return next(terms, words.capitalize())


def without_undeclared(described: Described, entities: Mapping[str, Entity]) -> Described:
    """Hide Bronze columns that no rule reads. In a file without a header, their names are data."""
    hidden = set()
    for table in described.tables:
        layer, _, name = table.name.partition(".")
        if layer == "bronze":
            sent = [column.name for column in table.columns if not column.name.startswith("_")]
            unread = undeclared_columns(entities[name], sent) if name in entities else sent
            hidden |= {f"{table.name}.{column}" for column in unread}

    def columns(table: Table) -> Iterator[Column]:
        kept = [column for column in table.columns if f"{table.name}.{column.name}" not in hidden]
        for column in kept:
            yield column.changed(made_from=tuple(c for c in column.made_from if c not in hidden))
        if unread := len(table.columns) - len(kept):
            yield Column(name=MASKED, meaning=f"Columns that no rule reads: {unread:,}.")

    tables = (table.changed(columns=tuple(columns(table))) for table in described.tables)
    return described.changed(tables=tuple(tables))


def catalog_of(described: Described, problems: tuple[str, ...]) -> Catalog:
    entries, room = [], _MOST_COLUMNS
    for table in sorted(described.tables, key=_gold_first):
        columns = first(_MOST_OF_A_TABLE, table.columns)
        if (room := room - len(columns.shown) - 2) < 0:
            break
        readers = (other.name for other in described.tables if table.name in other.upstream)
        entries.append(Entry(table, columns, tuple(sorted(readers))))
    tables = described.tables
    return Catalog(
        Bounded(tuple(entries), len(tables)),
        first(_MOST_TERMS, sorted(described.glossary, key=lambda term: term.name.lower())),
        {entry.table.name: f"table-{number}" for number, entry in enumerate(entries)},
        {table.name: table.meaning for table in tables if table.meaning}
        | {f"{t.name}.{c.name}": c.meaning for t in tables for c in t.columns if c.meaning},
        problems,
    )


def _gold_first(table: Table) -> tuple[int, str]:
    layer = table.name.partition(".")[0]
    return _LAYERS.index(layer) if layer in _LAYERS else len(_LAYERS), table.name
