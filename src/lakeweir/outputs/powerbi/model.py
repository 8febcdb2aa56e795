"""The parts of a semantic model: tables, columns, measures and relationships."""

import re
from dataclasses import dataclass
from enum import Enum

from lakeweir.outputs.powerbi.quoting import dax_name, single_quoted

FIXED_PLACES = 4
FIGURES = "Figures"
"""The table that holds the measures."""


class Kind(Enum):
    """A Power BI column type: its TMDL name, its M name and its display format."""

    TEXT = ("string", "type text", None)
    INTEGER = ("int64", "Int64.Type", "0")
    FIXED = ("decimal", "Currency.Type", None)
    NUMBER = ("double", "type number", None)
    DATE = ("dateTime", "type date", "yyyy-mm-dd")
    TIME = ("dateTime", "type datetime", "yyyy-mm-dd hh:nn:ss")
    BOOLEAN = ("boolean", "type logical", None)

    def __init__(self, tmdl: str, m: str, shown_as: str | None) -> None:
        self.tmdl, self.m, self.shown_as = tmdl, m, shown_as


_KINDS = {
    r"(varchar|char|string|uuid|enum)(\(.*\))?": Kind.TEXT,
    r"u?(tiny|small|big|huge)?int(eger)?|decimal\(\d+, ?0\)": Kind.INTEGER,
    rf"decimal\(\d+, ?[1-{FIXED_PLACES}]\)": Kind.FIXED,
    r"decimal\(\d+, ?\d+\)|double|float": Kind.NUMBER,
    r"date": Kind.DATE,
    r"timestamp[\w ]*": Kind.TIME,
    r"boolean": Kind.BOOLEAN,
}


def kind_of(sql_type: str | None) -> Kind | None:
    return next((k for shape, k in _KINDS.items() if re.fullmatch(shape, sql_type or "")), None)


def places_of(sql_type: str | None) -> int:
    found = re.fullmatch(r"decimal\(\d+, ?(\d+)\)", sql_type or "")
    return int(found[1]) if found else 0


def number_format(places: int) -> str:
    return f"#,0.{'0' * places}".rstrip(".")


@dataclass(frozen=True)
class Column:
    table: str
    name: str
    kind: Kind
    source: str | None = None
    """The column's name in Gold, or None if it does not come from Gold."""
    formula: str | None = None
    """For a computed column, the M formula that gives its value from a row of Gold."""
    caption: str | None = None
    description: str | None = None
    places: int = 0
    is_hidden: bool = False
    is_key: bool = False

    @property
    def dax(self) -> str:
        return single_quoted(self.table) + dax_name(self.name)

    @property
    def format(self) -> str | None:
        return number_format(self.places) if self.kind is Kind.FIXED else self.kind.shown_as


@dataclass(frozen=True)
class Measure:
    name: str
    dax: str
    format: str | None
    folder: str
    description: str | None = None
    caption: str | None = None
    table: str = FIGURES


@dataclass(frozen=True)
class Table:
    name: str
    query: str
    columns: tuple[Column, ...]
    description: str | None = None
    measures: tuple[Measure, ...] = ()

    def __getitem__(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)


@dataclass(frozen=True)
class Relationship:
    many: Column
    one: Column
    is_active: bool = True
