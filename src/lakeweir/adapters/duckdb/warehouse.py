"""The laptop's warehouse, in a DuckDB file. The file's lock also keeps runs from overlapping."""

import threading
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib import resources
from pathlib import Path
from typing import Any, Self

import duckdb
import pyarrow as pa

from lakeweir.adapters.duckdb.file import CONFIG, connect, writers_lock
from lakeweir.adapters.duckdb.read_only import reading_query
from lakeweir.adapters.duckdb.shredding import copy_live_rows, swap
from lakeweir.core.dialect import DUCKDB, Dialect
from lakeweir.core.ports import BronzeFile, Label, Labelled, QueryError, Relabel, Row
from lakeweir.project.layout import Layout
from lakeweir.project.settings.environments import DuckDBSettings

_quote, _text = DUCKDB.quote, DUCKDB.literal
_LINEAGE = {
    "_malformed": "varchar",
    "_delivery": "varchar",
    "_source_file": "varchar",
    "_source_row": "bigint",
    "_schema_version": "varchar",
    "_run_id": "varchar",
    "_ingested_at": "timestamp",
}


class DuckDBWarehouse:
    has_tags = False
    dialect: Dialect = DUCKDB

    def __init__(self, layout: Layout, limits: DuckDBSettings, *, read_only: bool = False) -> None:
        self._layout = layout
        # Bronze names its files relative to the project, which can therefore be moved or copied.
        # The search path is a comma-separated list, so a folder with a comma cannot be on it.
        portable = "," not in str(layout.root)
        self._lake = layout.lake.relative_to(layout.root) if portable else layout.lake
        self._limits = limits.model_dump(exclude_none=True)
        self._open(read_only=read_only)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Row]:
        with _refusals():
            cursor = self._connection.execute(sql, parameters)
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    def execute(self, *statements: str) -> None:
        self._run("begin")
        try:
            self._run("\n;\n".join(statements))
        except BaseException:
            with suppress(QueryError):  # Some failures end the transaction by themselves.
                self._run("rollback")
            raise
        self._run("commit")

    def interrupt(self) -> None:
        for connection in list(self._connections.values()):
            connection.interrupt()

    def browse(
        self, sql: str, parameters: Sequence[object] = ()
    ) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
        """Run a user's read-only query, and return its column names and a stream of rows."""
        with _refusals():
            cursor = self._connection.execute(self._confined(sql), parameters)

        def rows() -> Iterator[tuple[Any, ...]]:
            with _refusals():
                while page := cursor.fetchmany(10_000):
                    yield from page

        return [column[0] for column in cursor.description], rows()

    def browse_arrow(self, sql: str, parameters: Sequence[object] = ()) -> pa.Table:
        with _refusals():
            return self._connection.sql(self._confined(sql), params=parameters).to_arrow_table()

    def tables(self) -> dict[str, dict[str, str]]:
        tables: dict[str, dict[str, str]] = defaultdict(dict)
        for row in self.query(
            "select schema_name || '.' || table_name as name, column_name, data_type "
            "from duckdb_columns() where not internal order by name, column_index"
        ):
            tables[row["name"]][row["column_name"]] = row["data_type"].lower()
        return dict(tables)

    def create_schemas(self, schemas: Sequence[str]) -> None:
        for schema in schemas:
            self._run(f"create schema if not exists {_quote(schema)}")

    def replace_table(self, table: str, rows: pa.Table | str) -> None:
        create = f"create or replace table {self._name(table)} as"
        if isinstance(rows, str):
            self._run(f"{create}\n{rows}")
        else:
            self._load(f"{create} from incoming", rows)

    def append(self, table: str, rows: pa.Table) -> None:
        self._load(f"insert into {self._name(table)} by name from incoming", rows)

    def replace_view(self, view: str, sql: str, *, is_restricted: bool = False) -> None:
        self._run(f"create or replace view {self._name(view)} as {sql}")

    def drop(self, table: str) -> None:
        views = self.query("select schema_name || '.' || view_name as name from duckdb_views()")
        kind = "view" if {"name": table} in views else "table"
        self._run(f"drop {kind} if exists {self._name(table)}")

    def land(self, entity: str, files: Sequence[BronzeFile]) -> None:
        """Make an entity's Bronze table a view of its Parquet files."""
        alike: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for file in files:
            alike[file.columns].append(_text((self._lake / file.path).as_posix()))
        selects = [
            f"select {', '.join(map(_quote, (*columns, *_LINEAGE)))} "
            f"from read_parquet([{', '.join(paths)}], hive_partitioning = false)"
            for columns, paths in alike.items()
        ]
        nothing = ", ".join(f"cast(null as {kind}) as {name}" for name, kind in _LINEAGE.items())
        union = " union all by name ".join(selects) or f"select {nothing} limit 0"
        self.replace_view(f"bronze.{entity}", union)

    def shred(self, tables: Collection[str] | None = None) -> None:
        """Replace the whole file with a copy of its live rows, as tables share its blocks."""
        file = self._layout.database
        with _refusals():
            fresh = copy_live_rows(self._connection, file)
            with writers_lock(file):
                try:
                    swap(self._database, file, fresh)
                finally:
                    self._open(read_only=False)

    def labels(self) -> dict[str, Labelled]:
        sql = (resources.files(__package__) / "labels.sql").read_text("utf-8")
        return {
            row["name"]: Labelled(
                row["is_view"],
                {column["name"]: column["type"].lower() for column in row["columns"]},
                {None: Label(row["comment"])}
                | {column["name"]: Label(column["comment"]) for column in row["columns"]},
            )
            for row in self.query(sql)
        }

    def relabelling(self, change: Relabel) -> list[str]:
        name, statements = self._name(change.table), []
        for column, comment in change.comments.items():
            whole = f"{'view' if change.is_view else 'table'} {name}"
            subject = f"column {name}.{_quote(column)}" if column else whole
            statements.append(f"comment on {subject} is {_text(comment) if comment else 'null'}")
        return statements

    def masking(
        self, personal: Mapping[str, Mapping[str, bool | None]], found: Mapping[str, Labelled]
    ) -> dict[str, list[str]]:
        """Mask nothing: DuckDB has no users, and whoever can open the file reads all of it."""
        return {}

    def relabel(self, statements: Sequence[str]) -> None:
        """Run the statements in one transaction, since each commit waits for the disk."""
        if statements:
            self.execute(*statements)

    def write_parquet(self, table: str, file: Path) -> None:
        # A sum of integers is a hugeint, which Parquet would get as a float.
        described = self.query(f"describe {self._name(table)}")
        columns = ", ".join(
            f"cast({name} as decimal(38, 0)) as {name}" if kind == "HUGEINT" else name
            for name, kind in ((_quote(c["column_name"]), c["column_type"]) for c in described)
        )
        rows = f"select {columns} from {self._name(table)}"
        self._run(f"copy ({rows}) to {_text(str(file))} (format parquet, compression snappy)")

    def parquet_relation(self, file: Path) -> str:
        return f"read_parquet({_text(str(file))}, hive_partitioning = false)"

    def stored_relation(self, path: str) -> str:
        return self.parquet_relation(self._lake / path)

    def _open(self, *, read_only: bool) -> None:
        self._database = connect(self._layout.database, read_only=read_only)
        self._connections: dict[int, duckdb.DuckDBPyConnection] = {}
        self._set({"preserve_insertion_order": False} | self._limits)

    def _confined(self, sql: str) -> str:
        """Limit the connection to reading the lake from now on, and return the SQL to run."""
        lake = [f"{self._layout.lake}/", f"{self._lake.as_posix()}/"]
        self._run(f"set allowed_directories = [{', '.join(map(_text, lake))}]")
        self._run("set preserve_insertion_order = true")
        self._run("set enable_external_access = false")
        return reading_query(self._connection, sql)

    @property
    def _connection(self) -> duckdb.DuckDBPyConnection:
        if (thread := threading.get_ident()) not in self._connections:
            self._connections[thread] = self._database.cursor()
            self._set(_session(self._layout) | {"enable_progress_bar": False})
        return self._connections[thread]

    def _set(self, settings: Mapping[str, object]) -> None:
        for name, value in settings.items():
            self._run(f"set {name} = {_text(str(value))}")

    def _name(self, table: str) -> str:
        return ".".join(map(_quote, table.split(".", 1)))

    def _run(self, sql: str) -> None:
        with _refusals():
            self._connection.execute(sql)

    def _load(self, sql: str, rows: pa.Table) -> None:
        self._connection.register("incoming", rows)
        self._run(sql)
        self._connection.unregister("incoming")


def dbt_target(layout: Layout) -> Mapping[str, object]:
    return {
        "type": "duckdb",
        "path": str(layout.database),
        "schema": "gold",
        "threads": 4,
        "keep_open": False,
        "config_options": CONFIG,
        "settings": _session(layout),
    }


def _session(layout: Layout) -> dict[str, str]:
    return {"TimeZone": "UTC", "file_search_path": str(layout.root)}


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        raise QueryError(str(error)) from error
    except RuntimeError as error:
        if str(error) == "Query interrupted":  # What DuckDB makes of Ctrl-C.
            raise KeyboardInterrupt from error
        raise
