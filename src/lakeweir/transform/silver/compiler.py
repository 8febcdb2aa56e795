"""Compiles one entity's rules to the SQL of its staging view, stage, gates and merges."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC
from functools import cached_property
from typing import Any, Literal, Self

from lakeweir.core.dialect import DUCKDB, Dialect
from lakeweir.core.records import digest
from lakeweir.project.load import Project
from lakeweir.project.rules.entities import AS_OF, Entity
from lakeweir.transform.silver.columns import staged_columns
from lakeweir.transform.silver.faults import expectation
from lakeweir.transform.silver.fragments import LINEAGE, SOURCE_ROW, among, names, on, templates_for
from lakeweir.transform.silver.increment import WHOLE, Increment
from lakeweir.transform.silver.staging import staging_steps

_WORKING = ("_has_unreadable", "_is_delete", "_until", "_disposition", "_fault")
"""Staged columns that Silver does not keep."""


@dataclass(frozen=True)
class Gate:
    name: str
    failures: str
    """A query that gives one row, with a column `example`, for each failure."""
    severity: Literal["warn", "error"] = "error"


@dataclass(frozen=True)
class Tables:
    silver: str
    set_aside: str

    @classmethod
    def of(cls, sql: Dialect, entity: str) -> Self:
        return cls(sql.table(f"silver.{entity}"), sql.table(f"set_aside.{entity}"))


@dataclass(frozen=True)
class _Parent(Tables):
    entity: str
    alias: str
    columns: dict[str, str]
    """A map from each referring column of the child to the parent's key column."""
    is_required: bool


@dataclass(frozen=True)
class EntitySql:
    project: Project
    name: str
    sql: Dialect

    @property
    def entity(self) -> Entity:
        return self.project.entities[self.name]

    @property
    def grain(self) -> Sequence[str]:
        overlap = ("_content_hash", "_occurrence") if self.entity.files_overlap else ()
        return self.entity.key or overlap or SOURCE_ROW

    @cached_property
    def staged(self) -> list[str]:
        entity = self.entity
        own = ["_occurrence"] if entity.files_overlap else []
        own += [AS_OF] if entity.kind == "snapshot" else []
        until = ["_until"] if entity.kind == "snapshot" else []
        verdict = ("_is_delete", *until, "_disposition", "_fault")
        return [*self._carried, *own, "_is_stale", *LINEAGE, *verdict]

    @cached_property
    def published(self) -> list[str]:
        return [column for column in self.staged if column not in _WORKING]

    @property
    def dated(self) -> list[str]:
        """The columns of a snapshot's history."""
        return [*self.entity.columns, "_valid_from", "_valid_to", "_is_stale", *LINEAGE]

    def version_of(self, table: Literal["staging", "entity", "history"]) -> str:
        """Return a digest of the SQL and rules that decide what that table holds."""
        entity = self.entity
        if table == "staging":
            return digest(self.staging(()), list(map(entity.parts, entity.read_columns)))
        if table == "history":
            return digest(self.render("history"))
        verdicts = entity.kind == "events" and self.render("verdicts")
        gates = list(map(vars, self.gates()))
        return digest(self.render(entity.kind), verdicts, gates, entity.renamed_from)

    def staging(self, headers: Collection[str]) -> str:
        given = self.sql, self.entity, self.project.timezone_of(self.name)
        read = [column for column in staged_columns(*given).values() if not column.rules.compute]
        return self.render("staging", read=read, headers=headers, steps=staging_steps(*given))

    def stage(self, increment: Increment) -> str:
        """Return the stage's name. On DuckDB it is temporary, unless it will become the table."""
        is_temporary = self.sql is DUCKDB and not increment.is_whole
        return self.sql.table(f"temp.{self.name}__stage") if is_temporary else self.stored_stage()

    def stored_stage(self, suffix: str = "") -> str:
        """Name a stage: beside Silver on DuckDB, which renames it, and else away from readers."""
        schema = "silver" if self.sql is DUCKDB else "staging"
        return self.sql.table(f"{schema}.{self.name}{suffix}__stage")

    def gates(self, increment: Increment = WHOLE) -> list[Gate]:
        entity, failures = self.entity, self._gates(increment)
        own = ["unique_grain", "rows_match_files", "unique_source_rows", "within_bronze"]
        own += ["one_snapshot_per_time"] if entity.kind == "snapshot" else []
        own += [] if entity.max_quarantined_percent is None else ["max_quarantined_percent"]
        gates = [Gate(name, getattr(failures, name)()) for name in own]
        for check in entity.checks:
            if check.severity != "quarantine":
                condition = expectation(self.sql, check.expect, entity)
                gates.append(Gate(check.name, failures.expectation(condition), check.severity))
        for parent in (parent for parent in self._parents if not parent.is_required):
            name = f"{'_'.join(parent.columns)}_in_{parent.entity}"
            gates.append(Gate(name, failures.reference(parent), "warn"))
        return gates

    def history_gates(self) -> list[Gate]:
        return [Gate("unique_grain", self._gates(WHOLE).unique_stretches())]

    def render(self, template: str, increment: Increment = WHOLE, **more: object) -> str:
        context = self._context(increment) | more
        return templates_for(self.sql).get_template(f"{template}.sql").render(context).strip()

    def _gates(self, increment: Increment) -> Any:
        template = templates_for(self.sql).get_template("gates.sql")
        return template.make_module(self._context(increment))

    def _context(self, increment: Increment) -> dict[str, object]:
        sql, name, entity = self.sql, self.name, self.entity
        content = [c for c in entity.columns if c not in (*entity.key, entity.version)]
        arrived = among(sql, "_delivery", increment.deliveries)
        since = increment.since and f"timestamp '{increment.since.astimezone(UTC):%F %T.%f}'"
        return {
            "name": name,
            "entity": entity,
            **vars(Tables.of(sql, name)),
            **{schema: sql.table(f"{schema}.{name}") for schema in ("bronze", "staging")},
            "stage": self.stage(increment),
            "history": sql.table(f"silver.{name}_history"),
            "history_stage": self.stored_stage("_history"),
            "columns": self._carried,
            "staged": self.staged,
            "published": self.published,
            "dated": self.dated,
            "compared": content or entity.key,
            "grain": self.grain,
            "identity": self.grain[:1] if entity.files_overlap else self.grain,
            "parents": [parent for parent in self._parents if parent.is_required],
            "arrived": arrived,
            "changed": None if increment.is_whole else arrived,
            "since": since,
            "has_rowid": self.has_rowid,
            "has_decisions": increment.has_decisions,
            "within": lambda table: among(sql, f"{table}._delivery", increment.staged),
            "rows_with_keys": self._rows_with_keys,
        }

    def _rows_with_keys(self, table: str, keys: str, key: Sequence[str]) -> str:
        """Return SQL for the rows of a large `table` whose key is in the small table `keys`.

        By `rowid`, DuckDB reads the other columns only where a key was found. `offset 0` keeps
        later filters out: they would make the table look smaller than the keys, and all of it
        would go into memory.
        """
        if self.sql is not DUCKDB:
            is_wanted = on(self.sql, "known", "wanted", key)
            return f"(select * from {table} as known semi join {keys} as wanted on {is_wanted})"
        found = f"{table} semi join {keys} using ({names(self.sql, key)})"
        if self.has_rowid:
            found = f"{table} where rowid in (select rowid from {found})"
        return f"(select * from {found} offset 0)"

    @property
    def has_rowid(self) -> bool:
        """Whether DuckDB's `rowid` can be used. A column of that name would hide it."""
        return self.sql is DUCKDB and "rowid" not in self.entity.columns

    @cached_property
    def _carried(self) -> list[str]:
        """The columns that a row takes from staging."""
        entity = self.entity
        hashed = ["_content_hash"] if entity.files_overlap else []
        dated = [AS_OF] if entity.version == AS_OF else []
        return [*entity.columns, *hashed, *dated, *(["_has_unreadable"] if entity.version else [])]

    @cached_property
    def _parents(self) -> list[_Parent]:
        entities = self.project.entities
        return [
            _Parent(
                **vars(Tables.of(self.sql, each.entity)),
                entity=each.entity,
                alias=f"parent_{position}_{each.entity}",
                columns=dict(zip(each.columns, entities[each.entity].key, strict=True)),
                is_required=each.missing == "quarantine",
            )
            for position, each in enumerate(self.entity.parents, start=1)
        ]
