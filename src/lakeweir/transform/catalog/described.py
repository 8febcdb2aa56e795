"""The finished catalog's tables, columns and glossary terms, with lookup by name and search."""

from collections.abc import Sequence

from lakeweir.core.records import Value
from lakeweir.project.catalog import Personal


class Column(Value):
    name: str
    type: str | None = None
    meaning: str | None = None
    personal: Personal | None = None
    """Its class of personal data. None means unclassified, which is not the same as `none`."""
    is_key: bool = False
    is_money: bool = False
    made_from: tuple[str, ...] = ()
    """The columns that it is computed or copied from, each as `schema.table.column`."""


class Table(Value):
    name: str
    meaning: str | None = None
    owner: str | None = None
    domain: str | None = None
    source: str | None = None
    refresh: str | None = None
    grain: tuple[str, ...] = ()
    personal: Personal | None = None
    """The most personal class among its columns. It is `none` only if every column is."""
    upstream: tuple[str, ...] = ()
    columns: tuple[Column, ...] = ()


class Term(Value):
    name: str
    meaning: str
    columns: tuple[str, ...] = ()
    """The columns that the term links to, each as `schema.table.column`."""


class Described(Value):
    tables: tuple[Table, ...] = ()
    glossary: tuple[Term, ...] = ()


def named(described: Described, name: str) -> Table | None:
    """Find a table by `schema.table`, or by the name of a model or entity (its Silver table)."""
    name = name.lower()
    by_name = {table.name.lower(): table for table in described.tables}
    namesakes = [table for full, table in by_name.items() if full.partition(".")[2] == name]
    only = namesakes[0] if len(namesakes) == 1 else None
    return by_name.get(name) or only or by_name.get(f"silver.{name}")


def search(described: Described, words: Sequence[str]) -> Described:
    """Return the terms, tables and columns that match every word, plus terms' linked columns."""
    wanted = [word for each in words for word in each.casefold().split()]

    def holds(*texts: str | None) -> bool:
        text = " ".join(filter(None, texts)).casefold()
        return all(word in text for word in wanted)

    terms = [term for term in described.glossary if holds(term.name, term.meaning)]
    links = {link for term in terms if holds(term.name) for link in term.columns}
    tables = []
    for table in described.tables:
        # A table's name alone would otherwise find every one of its columns.
        columns = [
            column
            for column in table.columns
            if f"{table.name}.{column.name}" in links
            or holds(column.name, column.meaning, column.personal)
            or (holds(f"{table.name}.{column.name}") and not holds(table.name))
        ]
        if columns or holds(table.name, table.meaning, table.owner, table.domain, table.source):
            tables.append(table.changed(columns=tuple(columns)))
    return Described(tables=tuple(tables), glossary=tuple(terms))
