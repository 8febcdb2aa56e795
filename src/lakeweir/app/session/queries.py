"""Runs a user's read-only query."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Protocol

from lakeweir.app.session.local import LocalSession
from lakeweir.core.errors import UsageError
from lakeweir.core.ports import QueryError, Row, Warehouse

if TYPE_CHECKING:
    import pyarrow as pa


class Reader(Warehouse, Protocol):
    """A warehouse that also runs a user's query, and refuses one that would write."""

    def browse(
        self, sql: str, parameters: Sequence[object] = ()
    ) -> tuple[list[str], Iterator[tuple[Any, ...]]]: ...

    def browse_arrow(self, sql: str, parameters: Sequence[object] = ()) -> "pa.Table": ...


@contextmanager
def querying(
    session: LocalSession, query: str = "", as_reported: str | None = None
) -> Iterator[Reader]:
    """Open the warehouse or a close, and report a query that it refuses as a usage error."""
    if as_reported is None:
        opened = session.reader()
    else:
        from lakeweir.app.session.reported import reader_for

        opened = reader_for(session, as_reported, query)
    with opened as warehouse:
        try:
            yield warehouse
        except QueryError as error:
            raise UsageError(str(error)) from error


def by_name(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> list[Row]:
    names = distinct(columns)
    return [dict(zip(names, row, strict=True)) for row in rows]


def distinct(columns: Sequence[str]) -> list[str]:
    """Make column names unique: ["id", "id"] becomes ["id", "id_1"]."""
    names: list[str] = []
    for column in columns:
        options = (f"{column}_{n}" if n else column for n in range(len(columns)))
        names.append(next(name for name in options if name not in names))
    return names
