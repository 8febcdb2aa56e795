"""The data types of column lineage, and the lineage of the tables that the rules define."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Literal

from pydantic import Field

from lakeweir.core.records import Record, Value
from lakeweir.project.meta import Addition
from lakeweir.project.rules.entities import AS_OF, Entity
from lakeweir.project.rules.expressions import parse_expression
from lakeweir.transform.silver.columns import declared_headers
from lakeweir.transform.silver.fragments import LINEAGE, SOURCE_ROW

_VERDICT = ("_disposition", "_fault")

Spot = tuple[str, str]
"""A table and one of its columns."""


class Flow(Value):
    """The source columns of one column."""

    sources: tuple[Spot, ...] = ()
    is_copy: bool = False
    """Whether the column only copies or casts its sources, or is a constant."""


class Shape(Value):
    table: str
    """The full name, as `schema.table`. An ephemeral model has the name of its CTE."""
    name: str
    kind: Literal["bronze", "staging", "silver", "history", "set_aside", "model", "ephemeral"]
    columns: dict[str, Flow] = Field(default_factory=dict)
    """Each column's sources, by its lower-case name, in the table's order."""
    upstream: tuple[str, ...] = ()
    grain: tuple[str, ...] = ()
    is_open: bool = False
    """Whether the table may have columns that `columns` does not list."""
    untraced: str | None = None
    """Why its column lineage could not be traced, or None if it was."""
    file: str = ""
    description: str | None = None
    descriptions: dict[str, str] = Field(default_factory=dict)
    amounts: tuple[str, ...] = ()
    not_money: tuple[str, ...] = ()
    additions: tuple[Addition, ...] = ()

    @property
    def is_model(self) -> bool:
        return self.kind in ("model", "ephemeral")


class Lineage(Record):
    """The stored lineage of the project's own models, parents first."""

    version: str
    """A digest of the files that it was traced from."""
    models: tuple[Shape, ...] = ()


def entity_shapes(entities: Mapping[str, Entity]) -> Iterator[Shape]:
    """Return the lineage of each entity's Bronze, staging, Silver, set-aside and history table."""
    return (shape for name, entity in entities.items() for shape in _shapes(name, entity))


def _shapes(name: str, entity: Entity) -> Iterator[Shape]:
    bronze, silver, set_aside = f"bronze.{name}", f"silver.{name}", f"set_aside.{name}"
    shape = partial(Shape, name=name, upstream=(bronze,), grain=SOURCE_ROW)
    hashed = ("_content_hash",) if entity.files_overlap else ()
    counted = (*hashed, "_occurrence") if hashed else ()
    carried = (*counted, *([AS_OF] if entity.needs_as_of else []))
    unreadable = ("_has_unreadable",) if entity.version else ()
    declared = {column: _flow(name, entity, column) for column in entity.columns}
    copies = {column: Flow(sources=((silver, column),), is_copy=True) for column in entity.columns}

    columns = declared | _underived(*carried, "_is_stale", *LINEAGE)
    grain = entity.key or counted or SOURCE_ROW
    yield shape(table=silver, kind="silver", columns=columns, grain=grain)

    columns = _underived(*declared_headers(entity), "_malformed", "_schema_version", *LINEAGE)
    yield shape(table=bronze, kind="bronze", columns=columns, upstream=(), is_open=True)

    columns = copies | _underived(*hashed, *unreadable, "_is_delete", *_VERDICT, *LINEAGE)
    yield shape(table=f"staging.{name}", kind="staging", columns=columns)

    until = ("_until",) if entity.kind == "snapshot" else ()
    reasons = ("_is_delete", *until, *_VERDICT, "_raw_record", "_is_pending")
    columns = copies | _underived(*carried, *unreadable, "_is_stale", *LINEAGE, *reasons)
    yield shape(table=set_aside, kind="set_aside", columns=columns)

    if entity.kind == "snapshot":
        yield shape(
            table=f"{silver}_history",
            kind="history",
            columns=copies | _underived("_valid_from", "_valid_to", "_is_stale", *LINEAGE),
            upstream=(silver, set_aside),
            grain=(*entity.key, "_valid_from"),
        )


def _flow(name: str, entity: Entity, column: str) -> Flow:
    if compute := entity.columns[column].compute:
        read = parse_expression(compute, entity.types).columns
        return Flow(sources=tuple((f"silver.{name}", other) for other in read))
    return Flow()  # Which headers bind to it is known only once there are files.


def _underived(*columns: str) -> dict[str, Flow]:
    return dict.fromkeys(columns, Flow())
