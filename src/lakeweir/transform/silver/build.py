"""Builds an entity's tables: stages the rows, runs the gates, and merges into Silver.

The stage gives every Bronze row that the build looks at a `_disposition`. Current rows go to
Silver, and all others are set aside.

Rows are set aside before the gates, so that the quarantine explains a failed one. They stay
`_is_pending`, and none is deleted, until Silver has its merge. So after a failure at any point,
every row that was known is still in one of the two tables, and is looked at again.

Each statement is harmless to run twice, since Databricks' SDK may send it again.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from lakeweir.core.dialect import DUCKDB
from lakeweir.core.ports import Row
from lakeweir.core.records import digest
from lakeweir.project.meta import GateResult
from lakeweir.project.rules.entities import TIMES
from lakeweir.transform.silver.compiler import EntitySql, Gate
from lakeweir.transform.silver.fragments import names
from lakeweir.transform.silver.increment import Increment
from lakeweir.transform.silver.losses import find_losses

_MOST_CLUSTERED = 4


class Connection(Protocol):
    def execute(self, *statements: str) -> None: ...

    def query(self, sql: str) -> list[Row]: ...


@dataclass(frozen=True)
class Builder:
    """Runs the SQL that builds an entity's tables. A blocking gate leaves Silver unchanged."""

    compiled: EntitySql
    connection: Connection
    tables: Mapping[str, Mapping[str, str]]
    """The warehouse's tables, with their columns and types, when the run's build began."""

    def build_view(self, existing: Mapping[str, str] | None = None) -> None:
        """Create the staging view, unless its definition in `existing` shows it is up to date."""
        query = self.compiled.staging(self._headers)
        if existing is not None:
            alias = f"version_{digest(query)}"
            if alias in existing.get(self.compiled.name, ""):
                return
            query += f" as {alias}"
        self.connection.execute(f"create or replace view {self._table('staging')} as\n{query}")

    def build_entity(self, increment: Increment) -> list[GateResult]:
        """Run the gates on the staged rows, and publish the rows to Silver if none blocks."""
        compiled, stage = self.compiled, self.compiled.stage(increment)
        for change in increment.rule_changes:
            if failed := find_losses(compiled, change, self.tables, self.connection.query):
                return self._abandon(stage, [failed])
        self._set_rows_aside(increment)
        results = self._run_gates(compiled.name, compiled.gates(increment))
        if any(result.blocks for result in results):
            if f"silver.{compiled.name}" not in self.tables:
                nothing = f"select {names(compiled.sql, compiled.published)} from {stage} limit 0"
                self._overwrite("silver", "", compiled.published, nothing, increment)
            return self._abandon(stage, results)
        self._note_for_gold(increment)
        if increment.is_whole:
            self._promote("", compiled.published, compiled.staged, increment)
        else:
            self.connection.execute(
                compiled.render("merge_silver", increment),
                compiled.render("settle", increment),
                f"drop table if exists {stage}",
            )
        return results

    def build_history(self, increment: Increment) -> list[GateResult]:
        compiled, stage = self.compiled, self.compiled.stored_stage("_history")
        stretches = compiled.render("history", increment)
        self.connection.execute(f"create or replace table {stage} as\n{stretches}")
        results = self._run_gates(f"{compiled.name}_history", compiled.history_gates())
        if any(result.blocks for result in results):
            return self._abandon(stage, results)
        if increment.is_whole:
            self._promote("_history", compiled.dated, compiled.dated, increment)
        else:
            merge = compiled.render("merge_history", increment)
            self.connection.execute(merge, f"drop table if exists {stage}")
        return results

    def stage(self, increment: Increment) -> Increment:
        """Write the stage table, then revise its dispositions: one step would fill memory."""
        compiled, stage = self.compiled, self.compiled.stage(increment)
        rows = compiled.render(compiled.entity.kind, increment)
        kind = "temporary table" if stage.startswith("temp.") else "table"
        self.connection.execute(f"create or replace {kind} {stage} as\n{rows}")
        if compiled.entity.kind == "events":
            revise = "revise_by_rowid" if compiled.has_rowid else "revise"
            self.connection.execute(compiled.render(revise, increment))
        if increment.is_whole:
            return increment
        # Later statements list these, so that the engine can skip the rows of all others.
        staged = self.connection.query(f"select distinct _delivery from {stage} order by 1")
        return replace(increment, staged=tuple(row["_delivery"] for row in staged))

    def _set_rows_aside(self, increment: Increment) -> None:
        compiled, sql = self.compiled, self.compiled.sql
        fields = {header: sql.name(header) for header in self._headers}
        raw_record = sql.json(sql.struct(fields)) if fields else "'{}'"
        if increment.is_whole:
            rows = compiled.render("set_aside", raw_record=raw_record)
            columns = [*compiled.staged, "_raw_record", "_is_pending"]
            self._overwrite("set_aside", "", columns, rows, increment)
        else:
            merge = compiled.render("merge_set_aside", increment, raw_record=raw_record)
            self.connection.execute(merge)

    def _run_gates(self, model: str, gates: Sequence[Gate]) -> list[GateResult]:
        return [
            GateResult(
                model=model,
                node=model,
                name=row["gate"],
                severity=gates[row["place"]].severity,
                failing=row["failing"],
                detail=f"e.g. {row['example']}" if row["example"] else "",
            )
            for row in self.connection.query(self.compiled.render("gate_results", gates=gates))
        ]

    def _abandon(self, stage: str, results: list[GateResult]) -> list[GateResult]:
        self.connection.execute(f"drop table if exists {stage}")
        return results

    def _note_for_gold(self, increment: Increment) -> None:
        """Record the changed days and rows for Gold, before the merge, so a crash misses none."""
        entity, followed = self.compiled.entity, increment.followed
        times = [name for name, kind in entity.types.items() if kind in TIMES and name in followed]
        is_snapshot = entity.kind == "snapshot"
        reporting = self.compiled.project.settings.reporting_currency
        is_rates = reporting and reporting.rates == self.compiled.name
        carried = {reporting.day: reporting.carry_days} if reporting and is_rates else {}
        for template, is_wanted in {
            "touched_onwards": is_snapshot and "as_of" in followed,
            "touched_days": not is_snapshot and times,
            "moved_rows": "_moved" in followed,
        }.items():
            if is_wanted and not increment.is_rebuilt:  # Otherwise all of Gold below is, too.
                sql = self.compiled.render(template, increment, times=times, carried=carried)
                self.connection.execute(sql)

    def _promote(
        self, suffix: str, columns: list[str], staged: list[str], increment: Increment
    ) -> None:
        """Replace the Silver or history table with the stage's current rows."""
        sql, execute = self.compiled.sql, self.connection.execute
        stage = self.compiled.stored_stage(suffix)
        working = [column for column in staged if column not in columns]
        if sql is not DUCKDB:
            only = " where _disposition = 'current'" if working else ""
            rows = f"select {names(sql, columns)} from {stage}{only}"
            self._overwrite("silver", suffix, columns, rows, increment)
            execute(f"drop table if exists {stage}")
            return
        # Trimming and renaming saves a copy. In one transaction, DuckDB would copy after all.
        if working:
            execute(f"delete from {stage} where _disposition <> 'current'")
        execute(
            *(f"alter table {stage} drop column {column}" for column in working),
            f"drop table if exists {self._table('silver', suffix)}",
            f"alter table {stage} rename to {sql.name(self.compiled.name + suffix)}",
        )

    def _overwrite(
        self, schema: str, suffix: str, columns: list[str], rows: str, increment: Increment
    ) -> None:
        """Overwrite a table, in place if it can: Delta's replace drops comments and tags."""
        table, found = self._table(schema, suffix), f"{schema}.{self.compiled.name}{suffix}"
        if self.compiled.sql is DUCKDB:
            opening = f"create or replace table {table} as"
        elif not increment.is_rebuilt and list(self.tables.get(found, ())) == columns:
            opening = f"insert overwrite {table}"
        else:
            if schema == "silver" and found in self.tables:
                self._unmask_retyped(suffix)
            opening = f"create or replace table {table}\n{self._clustering(suffix)} as"
        self.connection.execute(f"{opening}\n{rows}")

    def _unmask_retyped(self, suffix: str) -> None:
        """Drop the masks of columns whose type changes, which would cast values to the old one."""
        compiled, table = self.compiled, self._table("silver", suffix)
        described = self.connection.query(f"describe extended {compiled.stored_stage(suffix)}")
        staged = {row["col_name"]: row["data_type"] for row in reversed(described)}
        for column, kind in self.tables[f"silver.{compiled.name}{suffix}"].items():
            if staged.get(column, kind) != kind:
                name = compiled.sql.name(column)
                self.connection.execute(f"alter table {table} alter column {name} drop mask")

    def _clustering(self, suffix: str) -> str:
        """Return Delta's `cluster by` clause, lifting its limit of 32 columns with statistics."""
        compiled = self.compiled
        wanted = (*compiled.grain, "_valid_from") if suffix else ("_delivery", *compiled.grain)
        sortable = [c for c in dict.fromkeys(wanted) if compiled.entity.types.get(c) != "boolean"]
        columns = names(compiled.sql, sortable[:_MOST_CLUSTERED])
        return f"cluster by ({columns}) tblproperties ('delta.dataSkippingNumIndexedCols' = '-1')"

    @property
    def _headers(self) -> list[str]:
        return sorted(c for c in self.tables.get(f"bronze.{self.compiled.name}", ()) if c[0] != "_")

    def _table(self, schema: str, suffix: str = "") -> str:
        return self.compiled.sql.table(f"{schema}.{self.compiled.name}{suffix}")
