"""The catalog as its readers see it: every table, with all that it declares or inherits."""

from lakeweir.core.records import Value
from lakeweir.project.catalog import Personal


class Column(Value):
    name: str
    type: str | None = None
    meaning: str | None = None
    personal: Personal | None = None
    """None when nobody has said: that is not the same as `none`."""
    is_key: bool = False
    is_money: bool = False
    made_from: tuple[str, ...] = ()
    """Each as `schema.table.column`."""


class Table(Value):
    name: str
    """As `schema.table`."""
    meaning: str | None = None
    owner: str | None = None
    domain: str | None = None
    source: str | None = None
    refresh: str | None = None
    grain: tuple[str, ...] = ()
    personal: Personal | None = None
    """The highest class among its columns. It is `none` only if every column is."""
    upstream: tuple[str, ...] = ()
    """The tables that it reads."""
    columns: tuple[Column, ...] = ()


class Term(Value):
    name: str
    meaning: str
    columns: tuple[str, ...] = ()
    """Each as `schema.table.column`."""


class Described(Value):
    tables: tuple[Table, ...] = ()
    glossary: tuple[Term, ...] = ()
