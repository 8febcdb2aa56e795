"""A person's read-only query."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from lakeweir.app.session.local import LocalSession
from lakeweir.core.errors import UsageError
from lakeweir.core.ports import QueryError, Row

if TYPE_CHECKING:
    from lakeweir.adapters.databricks.warehouse.tables import DatabricksWarehouse
    from lakeweir.adapters.duckdb.warehouse import DuckDBWarehouse


@contextmanager
def querying(session: LocalSession) -> Iterator[DuckDBWarehouse | DatabricksWarehouse]:
    """What the engine refuses here is the query's fault, and not the tool's."""
    with session.reader() as warehouse:
        try:
            yield warehouse
        except QueryError as error:
            raise UsageError(str(error)) from error


def by_name(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> list[Row]:
    names = distinct(columns)
    return [dict(zip(names, row, strict=True)) for row in rows]


def distinct(columns: Sequence[str]) -> list[str]:
    """An object holds each key once, and a join can give two columns one name."""
    names: list[str] = []
    for column in columns:
        options = (f"{column}_{n}" if n else column for n in range(len(columns)))
        names.append(next(name for name in options if name not in names))
    return names
