"""Works out each column's meaning and class of personal data, inherited along its lineage."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Annotated, Literal, get_args

import yaml

from lakeweir.ingest.binding import bound_columns
from lakeweir.project.catalog import Catalog, ColumnEntry, Personal, TableEntry
from lakeweir.project.parsing import Declared, Shorthand
from lakeweir.project.rules.entities import Entity
from lakeweir.transform.catalog.shapes import Flow, Lineage, Shape, Spot, entity_shapes

_CLASSES: tuple[Personal, ...] = get_args(Personal)


OWNER, DOMAIN = "Lakeweir", "operations"


class OwnColumn(Declared):
    meaning: str
    holds: Literal["rows", "keys", "digest", "names"] | None = None


class OwnTable(Declared):
    meaning: str
    grain: tuple[str, ...] = ()
    columns: dict[str, Annotated[OwnColumn, Shorthand("meaning")] | None]
    """Each column's entry, or None for a shared column described under `Own.columns`."""


class Own(Declared):
    columns: dict[str, Annotated[OwnColumn, Shorthand("meaning")]]
    tables: dict[str, OwnTable]


@cache
def own() -> Own:
    """Return the catalog entries of Lakeweir's own columns and tables."""
    return Own.model_validate(yaml.safe_load((files(__package__) / "own.yml").read_bytes()))


@dataclass(frozen=True)
class Said:
    """A column's meaning and class of personal data, whether declared or inherited."""

    meaning: str | None = None
    personal: Personal | None = None
    inflow: Spot | None = None
    """For an unclassified column, the most personal upstream column that it is made from."""
    treated_as: Personal | None = None
    """The class to act on: `personal`, or if that is unset, the class of `inflow`."""
    is_money: bool = False


def highest(classes: Iterable[Personal | None]) -> Personal | None:
    """Return the most personal class. None (unclassified) may be anything, so it beats `none`."""
    each = set(classes)
    top = next((personal for personal in reversed(_CLASSES) if personal in each), _CLASSES[0])
    return None if top == "none" and None in each else top


class Inheritance:
    def __init__(self, entities: Mapping[str, Entity], lineage: Lineage, catalog: Catalog) -> None:
        self.entities, self.lineage, self.catalog = entities, lineage, catalog
        self.shapes = {shape.table: shape for shape in entity_shapes(entities)}
        for shape in lineage.models:
            read = {table for flow in shape.columns.values() for table, _ in flow.sources}
            lost = {"columns": dict.fromkeys(shape.columns, Flow()), "untraced": "a table is gone"}
            is_traced = read <= self.shapes.keys()
            self.shapes[shape.table] = shape if is_traced else shape.changed(**lost)
        self._said: dict[Spot, Said] = {}
        for shape in self.shapes.values():  # In order, so that no chain of models recurses far.
            for column in self.columns(shape):
                self.of((shape.table, column))

    def entry(self, shape: Shape) -> TableEntry:
        entries = self.catalog.models if shape.is_model else self.catalog.entities
        return entries.get(shape.name, TableEntry())

    def columns(self, shape: Shape) -> list[str]:
        """Return a table's columns. If lineage cannot list them all, the catalog's are added."""
        listed = self.entry(shape).columns if shape.is_model and shape.is_open else ()
        return list(dict.fromkeys([*shape.columns, *listed]))

    def of(self, spot: Spot) -> Said:
        """Return a column's meaning and class, even if its lineage does not list the column."""
        if spot not in self._said:
            shape = self.shapes[spot[0]]
            said = self._model if shape.is_model else self._entity
            self._said[spot] = said(shape, spot[1])
        return self._said[spot]

    def own_column(self, column: OwnColumn, entities: Iterable[str]) -> Said:
        """Classify a column that Lakeweir adds, which may quote rows of `entities`."""
        personal: Personal | None = "direct" if column.holds == "names" else "none"
        if column.holds in ("rows", "digest"):
            spots = ((f"silver.{e}", c) for e in entities for c in self.entities[e].columns)
            personal = highest(self.of(spot).treated_as for spot in spots)
        elif column.holds == "keys":
            keys = ((s.table, key.lower()) for s in self.shapes.values() for key in s.grain)
            personal = highest(self.of(spot).treated_as for spot in keys)
        if column.holds == "digest" and personal not in (None, "none"):
            personal = "pseudonym"
        return Said(column.meaning, personal, treated_as=personal)

    def _entity(self, shape: Shape, column: str) -> Said:
        entity = self.entities[shape.name]
        if column in own().columns:
            return self.own_column(own().columns[column], [shape.name])
        if shape.kind == "bronze":
            return self._header(shape.name, column)
        if column not in entity.columns:
            return Said()
        if shape.kind != "silver":
            return self.of((f"silver.{shape.name}", column))
        computed = entity.columns[column].compute
        said = self._inherited(shape.columns[column]) if computed else Said()
        said = _overridden(said, self.entry(shape).columns.get(column))
        return replace(said, is_money=entity.types[column] == "money")

    def _header(self, name: str, header: str) -> Said:
        entity = self.entities[name]
        bound = [c for c in entity.read_columns if bound_columns(entity, c, [header])]
        if not bound:
            return Said("Sent with the rest, and read by no rule.")
        said = [self.of((f"silver.{name}", column)) for column in bound]
        personal = highest(each.personal for each in said)
        return Said(said[0].meaning, personal, treated_as=personal)

    def _model(self, shape: Shape, column: str) -> Said:
        flow = shape.columns.get(column)
        if flow and not shape.untraced:
            # Nothing goes into a seed, and yet it may hold anything.
            said = Said() if shape.file.endswith(".csv") else self._inherited(flow)
        else:
            above = (self.shapes[table] for table in shape.upstream if table in self.shapes)
            spots = [(s.table, c) for s in above for c in (*self.columns(s), *_unseen(s))]
            said = replace(self._inherited(Flow(sources=tuple(spots))), personal=None)
            said = said if said.inflow else Said()
            if (common := own().columns.get(column)) and not common.holds:
                said = self.own_column(common, ())
        said = _overridden(said, ColumnEntry(meaning=shape.descriptions.get(column)))
        said = _overridden(said, self.entry(shape).columns.get(column))
        is_money = (said.is_money or column in shape.amounts) and column not in shape.not_money
        return replace(said, is_money=is_money)

    def _inherited(self, flow: Flow) -> Said:
        sources = {spot: self.of(spot) for spot in flow.sources}
        meanings = {said.meaning for said in sources.values()}
        classes = {said.personal for said in sources.values()}
        meaning = meanings.pop() if flow.is_copy and len(meanings) == 1 else None
        is_money = flow.is_copy and all(said.is_money for said in sources.values())
        top = highest(said.treated_as for said in sources.values())
        if top in (None, "none") or (flow.is_copy and classes == {top}):
            return Said(meaning, top, treated_as=top, is_money=is_money)
        worst = (s.inflow or spot for spot, s in sources.items() if s.treated_as == top)
        return Said(meaning, None, next(worst), top, is_money)


def _unseen(shape: Shape) -> tuple[str, ...]:
    """Return `*` to stand for a model's unknown columns, which may still carry personal data."""
    return ("*",) if shape.is_model and shape.is_open else ()


def _overridden(said: Said, entry: ColumnEntry | None) -> Said:
    if entry and (meaning := (entry.meaning or "").strip()):
        said = replace(said, meaning=meaning)
    if entry and entry.personal:
        said = replace(said, personal=entry.personal, treated_as=entry.personal, inflow=None)
    return said
