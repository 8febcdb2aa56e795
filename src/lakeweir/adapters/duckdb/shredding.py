"""Replacing the database with a copy of its live rows, since DuckDB never wipes what it frees."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

import duckdb

from lakeweir.adapters.duckdb.file import connect
from lakeweir.core.dialect import DUCKDB
from lakeweir.core.errors import ServiceError


def copy_live_rows(connection: duckdb.DuckDBPyConnection, file: Path) -> Path:
    """Write all that the database holds now to a new file beside it, and return that file."""
    fresh = file.with_suffix(".fresh")
    for leftover in (fresh, file.with_suffix(".fresh.wal")):
        leftover.unlink(missing_ok=True)
    fresh_name = DUCKDB.literal(str(fresh))
    ((name,),) = connection.execute("select current_database()").fetchall()
    connection.execute(f"attach {fresh_name} as weir_fresh (type duckdb)")
    try:
        shutil.copymode(file, fresh)
        connection.execute("set preserve_insertion_order = true")
        connection.execute(f"copy from database {DUCKDB.quote(name)} to weir_fresh")
        connection.execute("checkpoint weir_fresh")
    finally:
        connection.execute("set preserve_insertion_order = false")
        connection.execute("detach weir_fresh")
    # The old file's log must be empty, or it would be replayed on the new one.
    connection.execute("checkpoint")
    return fresh


def swap(database: duckdb.DuckDBPyConnection, file: Path, fresh: Path) -> None:
    """Close the database, and put the fresh file in its place. Hold `writers_lock` for this."""
    database.execute("attach if not exists ':memory:' as weir_closing")
    database.close()
    try:
        # Any other connection keeps the engine alive, and it would go on writing the old file.
        with connect(file, read_only=False) as again:
            if ("weir_closing",) in again.execute("show databases").fetchall():
                again.execute("detach weir_closing")
                raise ServiceError(f"{file} cannot be replaced while dbt is connected to it.")
        fresh.replace(file)
        file.with_suffix(".copy").unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            shutil.rmtree(file.with_name(f"{file.name}.tmp"))
        _sync(file.parent)
    except OSError as error:
        raise ServiceError(f"{file} still holds deleted rows: {error}") from error
    finally:
        fresh.unlink(missing_ok=True)


def _sync(folder: Path) -> None:
    if os.name == "posix":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
