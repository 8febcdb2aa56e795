"""Work out from the catalog and the rules what an erasure replaces, and how it finds more rows."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from lakeweir.erasure.records import Erasure
from lakeweir.ingest.binding import condition_columns, source_columns
from lakeweir.project.catalog import ColumnEntry, TableEntry
from lakeweir.project.load import Project
from lakeweir.project.rules.business import BusinessCheck, KeyPart, Side
from lakeweir.project.rules.entities import Entity
from lakeweir.transform.catalog import Inheritance

Spot = tuple[str, str]
"""An entity and one of its columns."""
_GENERIC = {"id", "key", "code", "name", "no", "number", "ref", "reference"}
_EXTRACT = r"(?i)regexp_extract\(\s*\"?{}\"?\s*,\s*'((?:[^']|'')*)'"


class Link(NamedTuple):
    """Values in a person's rows of one entity, which find rows of another."""

    source: str
    target: str
    columns: Mapping[str, str]
    """The target's column for each of the source's."""
    finds: Literal["person", "versions", "value"] = "person"


@dataclass(frozen=True)
class Columns:
    """What an erasure does with each personal column that an entity reads from its files."""

    erased: tuple[str, ...]
    needed: tuple[str, ...]
    """Personal columns that stay, since figures depend on them."""
    by_value: frozenset[str]
    """Those that join. Each gets its value's token, and the others share one of the whole row."""
    references: frozenset[str]
    """Those that name someone in another entity, who need not be the person."""
    extracted: Mapping[str, list[str]]
    """Patterns for what something else takes out of a column, such as an invoice number."""

    @property
    def expiring(self) -> list[str]:
        return [name for name in self.erased if name not in self.by_value]


@dataclass(frozen=True)
class Scope:
    project: Project
    known: Inheritance

    @classmethod
    def of(cls, project: Project, known: Inheritance, erasures: Iterable[Erasure]) -> "Scope":
        """Count as personal what an earlier erasure did, unless the catalog says otherwise."""
        entries, direct = dict(known.catalog.entities), ColumnEntry(personal="direct")
        for old, columns in (pair for each in erasures for pair in each.personal.items()):
            if entity := project.entities.get(name := project.renames.get(old, old)):
                entry = entries.get(name, TableEntry())
                classed = {c: said for c, said in entry.columns.items() if said.personal}
                added = dict.fromkeys(entity.columns.keys() & columns, direct)
                entries[name] = entry.model_copy(update={"columns": added | classed})
        catalog = replace(known.catalog, entities=entries)
        return cls(project, Inheritance(project.entities, known.lineage, catalog))

    def is_personal(self, table: str, column: str) -> bool:
        is_known = table in self.known.shapes
        return is_known and self.known.of((table, column.lower())).treated_as not in (None, "none")

    def is_needed(self, spot: Spot | None) -> bool:
        return spot is not None and spot[1] in self.columns[spot[0]].needed

    def source_of(self, table: str, column: str) -> Spot | None:
        """Return the entity's column that a table's column is a copy of, if there is just one."""
        while shape := self.known.shapes.get(table):
            if not shape.is_model:
                entity = self.project.entities[shape.name]
                return (shape.name, column.lower()) if column.lower() in entity.columns else None
            flow = shape.columns.get(column.lower())
            if not (flow and flow.is_copy and len(flow.sources) == 1):
                break
            ((table, column),) = flow.sources
        return None

    @cached_property
    def columns(self) -> dict[str, Columns]:
        return {name: self._columns(name, entity) for name, entity in self.project.entities.items()}

    @cached_property
    def links(self) -> list[Link]:
        """The links that can lead to a personal column."""
        useful = {name for name in self.project.entities if self._personal(name)}
        while more := {link.source for link in self._links if link.target in useful} - useful:
            useful |= more
        return [link for link in self._links if link.target in useful]

    def alike(self, entity: str, columns: Collection[str]) -> Iterator[Link]:
        """Yield where else a request's values name the same person: in a parent, or by name."""
        for link in self._links:
            if (link.target, link.finds) == (entity, "person"):
                back = {theirs: ours for ours, theirs in link.columns.items()}
                yield from [Link(entity, link.source, back)] * (set(back) == set(columns))
        for other in self.project.entities:
            if other != entity and self._has_namesakes(other, columns, self._personal(other)):
                yield Link(entity, other, {column: column for column in columns})

    def by_email(self, entity: str, asked: Collection[str]) -> list[Link]:
        """Return links from the email addresses in a request's own rows to those elsewhere.

        If the request names someone whom the rows only refer to, the addresses are not theirs.
        """
        spots = [(e, c) for e in self.project.entities for c in self._personal(e) if "mail" in c]
        emails = [(e, c) for e, c in spots if self.project.entities[e].types[c] == "text"]
        if not self.columns[entity].references.isdisjoint(asked):
            return []
        ours = [column for owner, column in emails if owner == entity]
        return [Link(entity, e, {own: c}) for own in ours for e, c in emails if e != entity]

    def tables_from(self, entities: Collection[str]) -> list[str]:
        """List the tables that can hold these entities' personal values."""
        reached: set[str] = set()
        for table, shape in self.known.shapes.items():  # Parents come first.
            is_own = not shape.is_model and shape.name in entities
            reached |= {table} if is_own or not reached.isdisjoint(shape.upstream) else set()
        shapes = [shape for table, shape in self.known.shapes.items() if table in reached]
        own = (
            shape.table
            for shape in shapes
            if shape.kind not in ("staging", "ephemeral")
            if shape.is_open or any(self.is_personal(shape.table, c) for c in shape.columns)
        )
        return [*sorted(own), "silver.quarantine"] if reached else []

    def unclassified(self, entities: Collection[str]) -> Iterator[Spot]:
        """Yield the text columns of which the catalog does not say whether they are personal."""
        for name in sorted(entities):
            entity = self.project.entities[name]
            for column in entity.read_columns:
                is_text = entity.types[column] == "text" and column not in entity.currency_columns
                if is_text and self.known.of((f"silver.{name}", column)).treated_as is None:
                    yield name, column

    def check_parts(self, check: BusinessCheck) -> list[list[Spot]]:
        """Return the personal columns behind each part of a check's key, and then its `per`."""
        sides = [
            [self._personal_spot(side, part) for part in (*side.key, _per(side, check))]
            for side in (check.ours, check.theirs)
        ]
        return [list(filter(None, pair)) for pair in zip(*sides, strict=True)]

    @cached_property
    def _links(self) -> list[Link]:
        entities, links = self.project.entities, []
        for name, entity in entities.items():
            key = {column: column for column in entity.key}
            links += [Link(name, name, key, "versions")] * bool(key)
            for parent in entity.parents:
                theirs = entities[parent.entity].key
                links.append(
                    Link(parent.entity, name, dict(zip(theirs, parent.columns, strict=True)))
                )
                if set(parent.columns) == set(key):  # One to one, so both are about one thing.
                    links.append(
                        Link(name, parent.entity, dict(zip(parent.columns, theirs, strict=True)))
                    )
            names = [*self._personal(name), *(c for c in key if c.startswith(f"{name}_"))]
            namesakes = (o for o in entities if o != name and self._has_namesakes(o, key, names))
            links += (Link(name, other, key) for other in namesakes)
        for check in self.project.business_checks.values():
            for spots in self.check_parts(check):
                links += (Link(a[0], b[0], {a[1]: b[1]}, "value") for a in spots for b in spots)
        return links

    def _has_namesakes(self, entity: str, columns: Collection[str], telling: list[str]) -> bool:
        """Whether an entity has all these columns, one of which plainly names a person."""
        is_telling = any(column in telling and column not in _GENERIC for column in columns)
        return is_telling and set(columns) <= self.project.entities[entity].columns.keys()

    def _personal(self, name: str) -> list[str]:
        columns = self.project.entities[name].columns
        return [column for column in columns if self.is_personal(f"silver.{name}", column)]

    def _personal_spot(self, side: Side, part: KeyPart) -> Spot | None:
        spot = None if part.extract else self.source_of(side.table, part.column)
        return spot if spot and spot[1] in self._personal(spot[0]) else None

    def _columns(self, name: str, entity: Entity) -> Columns:
        inbound = [link for link in self._links if link.target == name]
        joining = {*entity.key, *(column for link in inbound for column in link.columns.values())}
        references = {
            column
            for link in inbound
            if link.finds == "person" and set(link.columns.values()) != set(entity.key)
            for column in link.columns.values()
        }
        deciding = [*entity.money_columns, *entity.currency_columns, entity.version, entity.period]
        deciding += entity.dates if entity.has_period and not entity.dates[1:] else []
        needed = {*source_columns(entity, deciding), *condition_columns(entity)}
        by_value = set(source_columns(entity, sorted(joining)))
        needed |= {column for column in by_value if entity.types[column] not in ("text", "integer")}
        # A column that is computed from others is erased by erasing those.
        declared = self.known.catalog.personal_columns(name)
        personal = source_columns(entity, (c for c in entity.columns if c in declared))
        return Columns(
            erased=tuple(column for column in personal if column not in needed),
            needed=tuple(column for column in personal if column in needed),
            by_value=frozenset(by_value),
            references=frozenset(references),
            extracted=self._extracted(name, entity),
        )

    def _extracted(self, name: str, entity: Entity) -> dict[str, list[str]]:
        patterns = defaultdict(list)
        for check in self.project.business_checks.values():
            for side in (check.ours, check.theirs):
                for part in side.key:
                    spot = self.source_of(side.table, part.column)
                    if part.extract and spot and spot[0] == name:
                        patterns[spot[1]].append(part.extract)
        declared = self.known.catalog.personal_columns(name)
        for computed, column in entity.columns.items():
            for source in (
                entity.read_columns if column.compute and computed not in declared else ()
            ):
                found = re.findall(_EXTRACT.format(re.escape(source)), column.compute or "")
                patterns[source] += (pattern.replace("''", "'") for pattern in found)
        return {column: own for column, own in patterns.items() if own}


def _per(side: Side, check: BusinessCheck) -> KeyPart:
    return KeyPart(column=side.per or check.per or "")
