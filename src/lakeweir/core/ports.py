"""The interfaces to storage, locks, the workspace and the SQL engine, which adapters implement."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Protocol

from lakeweir.core.errors import ServiceError

if TYPE_CHECKING:
    import pyarrow as pa

    from lakeweir.core.dialect import Dialect

Clock = Callable[[], datetime]
Row = dict[str, Any]


@dataclass(frozen=True)
class Entry:
    """One version of one stored file."""

    path: str
    size: int
    etag: str
    modified: datetime


class ChangedError(ServiceError):
    """A file is no longer the version that the caller saw."""


class OutsideStoreError(ServiceError):
    """A path, or a link on it, leads out of the store."""


class Draft(Protocol):
    """A file being written. Nobody sees it until it is published whole."""

    def write(self, data: bytes, /) -> int: ...

    def close(self) -> None:
        """Finish writing and free the open resources. The draft can still be published."""

    def create(self) -> bool:
        """Publish the file unless its path is taken. Return whether it was published."""

    def replace(self, only: Entry | None = None) -> None:
        """Publish the file, overwriting. With `only`, overwrite just that version."""

    def discard(self) -> None:
        """Forget the bytes, unless they were published."""


class Store(Hashable, Protocol):
    """Files under `/`-separated paths: a folder, or a Blob container."""

    def list(self, folder: str = "", *, deep: bool = True) -> Iterator[Entry]:
        """List every file below a folder, or only those in the folder itself."""

    def stat(self, path: str) -> Entry | None: ...

    def open(self, entry: Entry) -> BinaryIO:
        """Stream that version of the file, or raise `ChangedError`."""

    def draft(self, path: str) -> Draft: ...

    def delete(self, entry: Entry) -> None:
        """Delete that version of the file. A newer one is left alone."""


class Leases(Protocol):
    def hold(self, name: str) -> AbstractContextManager[bool]:
        """Take a lease, or give False at once if it is taken. A holder's death frees it soon."""


class RefusedError(ServiceError):
    """A service refused a request, and retrying would not help."""


@dataclass(frozen=True)
class RunState:
    is_over: bool
    succeeded: bool = False
    detail: str = ""


class Workspace(Protocol):
    """The Databricks workspace where the job runs. None of these calls wakes a warehouse."""

    def run_now(self, job_id: int, token: str) -> int:
        """Start a run and give its id. A token that was used before gives that run's id."""

    def run_state(self, run_id: int) -> RunState: ...

    def stop_unshared_warehouse(self, warehouse_id: str, job_id: int | None = None) -> bool:
        """Stop the warehouse if only the job uses it, and say so. `job_id` is None in the job."""


@dataclass(frozen=True)
class BronzeFile:
    """One all-text Parquet file of Bronze, with the sender's columns that it holds."""

    path: str
    columns: tuple[str, ...]
    rows: int
    has_landed: bool = False
    """True if it is known to be in Bronze, which saves counting its rows before landing."""


@dataclass(frozen=True)
class Label:
    comment: str | None = None
    tags: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Labelled:
    """A table or view with its column types, comments and tags, from the engine's catalog."""

    is_view: bool
    types: Mapping[str, str]
    labels: Mapping[str | None, Label]
    """The labels by column. The table's own is under None."""
    masks: Mapping[str, str] = field(default_factory=dict)
    """The name of each masked column's function, by the column's name in lower case."""


@dataclass(frozen=True)
class Relabel:
    """Changes to one table's comments and tags, keyed by column as in `Labelled`."""

    table: str
    is_view: bool
    comments: dict[str | None, str | None] = field(default_factory=dict)
    tags: dict[str | None, dict[str, str]] = field(default_factory=dict)
    untagged: dict[str | None, list[str]] = field(default_factory=dict)


class QueryError(ServiceError):
    """The engine refused a statement."""


class Warehouse(Protocol):
    """A SQL engine with the lake's tables. A table is named `schema.table`.

    Several threads may send statements at once.
    """

    has_tags: bool
    dialect: Dialect

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Row]:
        """Run a query. The parameters fill its `?` markers."""

    def execute(self, *statements: str) -> None:
        """Run statements in order, as one transaction where the engine has them."""

    def interrupt(self) -> None:
        """Cancel the statements that other threads are running."""

    def tables(self) -> Mapping[str, Mapping[str, str]]:
        """Return every table and view, with its columns' types in order."""

    def create_schemas(self, schemas: Sequence[str]) -> None: ...

    def replace_table(self, table: str, rows: pa.Table | str) -> None:
        """Replace a table with these rows, or with those of a query."""

    def append(self, table: str, rows: pa.Table) -> None: ...

    def replace_view(self, view: str, sql: str, *, is_restricted: bool = False) -> None:
        """Replace a view. A restricted one refuses readers who may not see personal data."""

    def drop(self, table: str) -> None: ...

    def land(self, entity: str, files: Sequence[BronzeFile]) -> None:
        """Make `bronze.<entity>` hold exactly these files, each once."""

    def shred(self, tables: Collection[str] | None = None) -> None:
        """Destroy what the engine still stores of deleted and replaced rows.

        With `tables`, it may leave the others alone. Nothing else may use the engine meanwhile.
        """

    def labels(self) -> Mapping[str, Labelled]:
        """Read the comments and tags of every table and view, with one statement."""

    def relabelling(self, change: Relabel) -> list[str]:
        """Return the fewest SQL statements that make this change to comments and tags."""

    def masking(
        self, personal: Mapping[str, Mapping[str, bool | None]], found: Mapping[str, Labelled]
    ) -> dict[str, list[str]]:
        """Return, by table, the statements that mask just the personal columns, to run in order.

        `personal` is by table and column. A column that is None stays masked if it was.
        """

    def relabel(self, statements: Sequence[str]) -> None: ...

    def write_parquet(self, table: str, file: Path) -> None: ...

    def parquet_relation(self, file: Path) -> str:
        """Return SQL that reads a file written by `write_parquet`, for use after `from`."""

    def stored_relation(self, path: str) -> str:
        """Return SQL that reads a Parquet file of the lake, for use after `from`."""
