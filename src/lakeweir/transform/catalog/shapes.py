"""Which columns each table has and where they come from. No data or catalog entry has a say."""

from typing import Literal

from pydantic import Field

from lakeweir.core.records import Record, Value
from lakeweir.project.meta import Addition

Spot = tuple[str, str]
"""A table and one of its columns."""


class Flow(Value):
    """What goes into one column."""

    sources: tuple[Spot, ...] = ()
    is_copy: bool = False
    """Each of its values is one of theirs, perhaps cast, or a constant."""


class Shape(Value):
    table: str
    """As `schema.table`. An ephemeral model goes by the name of its CTE."""
    name: str
    """Of its model or entity."""
    kind: Literal["bronze", "staging", "silver", "history", "set_aside", "model", "ephemeral"]
    columns: dict[str, Flow] = Field(default_factory=dict)
    """In order, and in lower case."""
    upstream: tuple[str, ...] = ()
    grain: tuple[str, ...] = ()
    is_open: bool = False
    """It may have more columns than these."""
    untraced: str | None = None
    """Why nothing is known of what goes into its columns."""
    file: str = ""
    description: str | None = None
    descriptions: dict[str, str] = Field(default_factory=dict)
    """Of its columns, from dbt's YAML."""
    amounts: tuple[str, ...] = ()
    not_money: tuple[str, ...] = ()
    additions: tuple[Addition, ...] = ()

    @property
    def is_model(self) -> bool:
        """One of the project's own, or a seed."""
        return self.kind in ("model", "ephemeral")


class Lineage(Record):
    """Of the project's own models, parents first."""

    version: str
    """A digest of the files that it was traced from."""
    models: tuple[Shape, ...] = ()
