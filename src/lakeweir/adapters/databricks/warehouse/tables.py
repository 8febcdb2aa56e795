"""The cloud's warehouse: Delta tables in one Unity Catalog catalog, behind a SQL warehouse."""

import io
import secrets
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, Self

import pyarrow as pa
import pyarrow.parquet as pq
from databricks.sdk import WorkspaceClient

from lakeweir.adapters.databricks.warehouse.bronze import BronzeTable
from lakeweir.adapters.databricks.warehouse.masks import Masks
from lakeweir.adapters.databricks.warehouse.quoting import quote, relation, render
from lakeweir.adapters.databricks.warehouse.read_only import require_reading
from lakeweir.adapters.databricks.warehouse.shredding import shred_table
from lakeweir.adapters.databricks.warehouse.statements import Statements
from lakeweir.core.dialect import DATABRICKS, Dialect
from lakeweir.core.errors import ServiceError
from lakeweir.core.ports import BronzeFile, Label, Labelled, QueryError, Relabel, Row, Store
from lakeweir.core.records import drafted

# More than this goes by file: Spark parses long `values` slowly, and escapes make text longer.
_INLINE_ROWS, _INLINE_BYTES = 1000, 2**20
_MOST_REFUSALS = 5


class DatabricksWarehouse:
    has_tags = True
    dialect: Dialect = DATABRICKS

    def __init__(
        self,
        client: WorkspaceClient,
        warehouse_id: str,
        catalog: str,
        lake_url: str,
        lake: Store,
        *,
        patience_seconds: float = 3600,
    ) -> None:
        """`lake_url` is the warehouse's address for `lake`. The time limit is per statement."""
        self._statements = Statements(client, warehouse_id, catalog, patience_seconds)
        self._masks = Masks(client, self._statements, catalog)
        self._lake_url = lake_url.rstrip("/")
        self._lake = lake
        self._scratch: list[str] = []
        self._schemas: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        while self._scratch:
            with suppress(ServiceError, OSError):  # A stray copy is no reason to fail a run.
                if entry := self._lake.stat(self._scratch.pop()):
                    self._lake.delete(entry)

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Row]:
        return self._statements.run(sql, parameters)

    def execute(self, *statements: str) -> None:
        for statement in statements:
            self._statements.run(statement)

    def interrupt(self) -> None:
        self._statements.cancel_all()

    def browse(
        self, sql: str, parameters: Sequence[object] = ()
    ) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
        """Run a user's read-only query, and return its column names and a stream of rows."""
        require_reading(sql)
        names, pieces = self._statements.stream(sql, parameters)
        columns = ([column.to_pylist() for column in piece.columns] for piece in pieces)
        return names, (row for piece in columns for row in zip(*piece, strict=True))

    def browse_arrow(self, sql: str, parameters: Sequence[object] = ()) -> pa.Table:
        require_reading(sql)
        names, pieces = self._statements.stream(sql, parameters)
        return pa.concat_tables(list(pieces) or [pa.table([pa.nulls(0)] * len(names), names)])

    def tables(self) -> dict[str, dict[str, str]]:
        tables: dict[str, dict[str, str]] = defaultdict(dict)
        for row in self.query(render("columns")):
            table = f"{row['table_schema']}.{row['table_name']}"
            tables[table][row["column_name"]] = row["full_data_type"].lower()
        return dict(tables)

    def create_schemas(self, schemas: Sequence[str]) -> None:
        """Create the missing schemas. Even `if not exists` needs a right that the job may lack."""
        if self._schemas.issuperset(schemas):
            return
        found = self.query("select schema_name from information_schema.schemata")
        for schema in schemas:
            if {"schema_name": schema} not in found:
                self.query(f"create schema if not exists {quote(schema)}")
        self._schemas.update(schemas)

    def replace_table(self, table: str, rows: pa.Table | str) -> None:
        select = rows if isinstance(rows, str) else self._select(rows)
        self.query(f"create or replace table {relation(table)} as\n{select}")

    def append(self, table: str, rows: pa.Table) -> None:
        """Insert the rows, skipping any that the table already holds, so that a retry is safe."""
        if rows.num_rows:
            select = self._select(rows)
            self.query(render("append", table=table, names=rows.column_names, rows=select))

    def replace_view(self, view: str, sql: str, *, is_restricted: bool = False) -> None:
        rows = self._masks.restricted(sql) if is_restricted else sql
        self.query(f"create or replace view {relation(view)} as {rows}")

    def drop(self, table: str) -> None:
        for row in self.query(render("table_type"), table.split(".", 1)):
            kind = "view" if row["table_type"] == "VIEW" else "table"
            self.query(f"drop {kind} if exists {relation(table)}")

    def land(self, entity: str, files: Sequence[BronzeFile]) -> None:
        BronzeTable(self._statements, self._lake_url, entity).hold_exactly(files)

    def shred(self, tables: Collection[str] | None = None) -> None:
        """Delete old versions of the tables, and the files that killed runs left in `scratch/`."""
        for entry in list(self._lake.list("scratch")):
            if entry.path not in self._scratch:  # These go when the warehouse is closed.
                self._lake.delete(entry)
        chosen = None if tables is None else {table.lower() for table in tables}
        for row in self.query(render("delta_tables")):
            table = f"{row['table_schema']}.{row['table_name']}"
            if chosen is None or table in chosen:
                shred_table(self._statements, table)

    def labels(self) -> dict[str, Labelled]:
        by_table = defaultdict(list)
        for row in self.query(render("labels")):
            by_table[f"{row['table_schema']}.{row['table_name']}"].append(row)
        return {table: _labelled(rows) for table, rows in by_table.items()}

    def relabelling(self, change: Relabel) -> list[str]:
        return list(_relabelling(change))

    def masking(
        self, personal: Mapping[str, Mapping[str, bool | None]], found: Mapping[str, Labelled]
    ) -> dict[str, list[str]]:
        return self._masks.changes(personal, found)

    def relabel(self, statements: Sequence[str]) -> None:
        """Run comment and tag statements, giving up at the fifth error. Raise the first."""
        refusals = []
        for statement in statements:
            try:
                self.query(statement)
            except QueryError as error:
                refusals.append(error)
                if len(refusals) == _MOST_REFUSALS:
                    break
        if refusals:
            raise refusals[0]

    def write_parquet(self, table: str, file: Path) -> None:
        _, pieces = self._statements.stream(f"select * from {relation(table)}")
        first = next(pieces, None)
        if first is None:
            first = self._no_rows_of(table)
        with pq.ParquetWriter(file, first.schema, compression="snappy") as writer:
            for piece in chain([first], pieces):
                writer.write_table(piece)

    def parquet_relation(self, file: Path) -> str:
        try:
            content = file.open("rb")
        except OSError as error:
            raise QueryError(f"{file} cannot be read: {error.strerror}") from error
        with content:
            return self._in_scratch(content)

    def stored_relation(self, path: str) -> str:
        return f"parquet.{quote(f'{self._lake_url}/{path}')}"

    def _no_rows_of(self, table: str) -> pa.Table:
        """Return an empty Arrow table with this table's columns, which an empty result lacks."""
        sql = f"select typed.* from (select 1) as one left join {relation(table)} as typed on false"
        _, pieces = self._statements.stream(sql)
        return next(pieces).slice(0, 0)

    def _select(self, rows: pa.Table) -> str:
        if rows.num_rows <= _INLINE_ROWS and rows.nbytes <= _INLINE_BYTES:
            values = [list(row.values()) for row in rows.to_pylist()]
            return render("rows", schema=rows.schema, rows=values, file=None)
        content = io.BytesIO()
        pq.write_table(rows, content)
        content.seek(0)
        return render("rows", schema=rows.schema, file=self._in_scratch(content))

    def _in_scratch(self, content: BinaryIO) -> str:
        path = f"scratch/{secrets.token_hex(12)}.parquet"
        self._scratch.append(path)
        with drafted(self._lake, path) as draft:
            shutil.copyfileobj(content, draft)
            draft.replace()
        return self.stored_relation(path)


def _labelled(rows: list[Row]) -> Labelled:
    tags: dict[str, dict[str, str]] = defaultdict(dict)
    for row in rows:
        if row["part"] == "tag":  # The tags' views may give a column's name in another case.
            tags[(row["column_name"] or "").lower()][row["kind"]] = row["text"]
    return Labelled(
        is_view=any((row["part"], row["kind"]) == ("table", "VIEW") for row in rows),
        types={row["column_name"]: row["kind"].lower() for row in rows if row["part"] == "column"},
        labels={
            row["column_name"]: Label(row["text"], tags[(row["column_name"] or "").lower()])
            for row in rows
            if row["part"] in ("table", "column")
        },
        masks={row["column_name"].lower(): row["kind"] for row in rows if row["part"] == "mask"},
    )


def _relabelling(change: Relabel) -> Iterator[str]:
    """Yield SQL that sets tags and then comments. Tags go first, as masking may rely on them."""
    for column, tags in (*change.tags.items(), *change.untagged.items()):
        yield render("tags", table=change.table, is_view=change.is_view, column=column, tags=tags)
    together = {c: text for c, text in change.comments.items() if c and not change.is_view}
    for column, comment in change.comments.items():
        if column not in together:
            yield render("comment", table=change.table, column=column, comment=comment)
    if together:
        yield render("column_comments", table=change.table, comments=together)
