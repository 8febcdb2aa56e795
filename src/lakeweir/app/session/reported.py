"""Read a close's kept rows on this machine, with no warehouse, for a query or an export."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from lakeweir.app.bootstrap.local import Laptop
from lakeweir.app.session.local import LocalSession
from lakeweir.app.session.queries import Reader
from lakeweir.core.errors import DataError, UsageError
from lakeweir.periods import (
    BREAKS_KEPT,
    IN_PERIOD,
    Close,
    Pins,
    copy_kept,
    find_close,
    read_pins,
    table_file,
)
from lakeweir.project.layout import Layout

_LISTS_TABLES = re.compile(r"^\W*show\b|\b(information_schema|duckdb_\w+|pragma_\w+)\b", re.I)
_NO_SUCH_TABLE = re.compile(r"Catalog Error: (Table|Schema) with name")


@contextmanager
def scratch_project() -> Iterator[Layout]:
    with tempfile.TemporaryDirectory(prefix="weir-") as folder:
        yield Layout(Path(folder).resolve())


@contextmanager
def kept_tables(
    session: LocalSession, close: Close, pins: Pins, tables: Iterable[str]
) -> Iterator[Reader]:
    """Open a read-only database of these tables as they were reported, from checked copies."""
    with scratch_project() as layout:
        laptop = Laptop(layout)
        with laptop.warehouse(session.settings) as warehouse:
            quote = warehouse.dialect.quote
            for table in tables:
                copy_kept(session.lake, close, table_file(table), laptop.lake())
                rows = warehouse.parquet_relation(layout.lake / table_file(table))
                types = {
                    column["column_name"]: column["column_type"]
                    for column in warehouse.query(f"describe select * from {rows}")
                }
                own = pins.tables.get(table)
                # Spark marks every time as UTC, and `weir sql` shows it without a zone.
                columns = (
                    f"cast({quote(name)} as timestamp) as {quote(name)}"
                    if types.get(name) == "TIMESTAMP WITH TIME ZONE" and not session.is_local
                    else quote(name)
                    for name in (own.columns if own else types)
                )
                where = IN_PERIOD if own else "true"
                warehouse.create_schemas([table.partition(".")[0]])
                warehouse.replace_view(
                    table, f"select {', '.join(columns)} from {rows} where {where}"
                )
        with laptop.warehouse(session.settings, read_only=True) as warehouse:
            yield warehouse


@contextmanager
def reader_for(session: LocalSession, period: str, query: str) -> Iterator[Reader]:
    """Open those tables of a close that a query names. If it names another, list them all."""
    close = find_close(session.lake, period)
    pins = read_pins(session.lake, close)
    kept = sorted([*pins.tables, BREAKS_KEPT])
    named = (table for table in kept if _LISTS_TABLES.search(query) or _names(query, table))
    with kept_tables(session, close, pins, named) as warehouse:
        try:
            yield warehouse
        except UsageError as error:
            if not _NO_SUCH_TABLE.match(str(error)):
                raise
            why = str(error).partition("\n")[0]
            raise UsageError(f"{why}\n{close.name} keeps {', '.join(kept)}.") from error


def _names(query: str, table: str) -> bool:
    schema, name = map(re.escape, table.split(".", 1))
    return bool(re.search(rf'\b{schema}"?\s*\.\s*"?{name}(?!\w)', query, re.I))


def export_close(
    session: LocalSession, close: Close, folder: Path, *, silver: bool, dry_run: bool
) -> Literal["written", "intact", "tried"]:
    """Write a close's evidence pack, unless the folder has it already."""
    from lakeweir.outputs.evidence import Pack
    from lakeweir.pipeline.audit import check_pinned

    pins = read_pins(session.lake, close)
    pack = Pack(close, pins, session.lake, with_silver=silver)
    if pack.is_in(folder, session.layout):
        return "intact"
    if damage := check_pinned(session.lake, close, pins):
        raise DataError(
            session.advice(f"{damage[0].detail}, so nothing is exported. See `weir verify`.")
        )
    if dry_run:
        return "tried"
    with kept_tables(session, close, pins, pack.tables) as warehouse:
        pack.write(folder, warehouse)
    return "written"
