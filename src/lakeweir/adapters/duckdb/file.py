"""Opening the database file, which has either one writer or any number of readers."""

import os
import shutil
import time
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import duckdb
from filelock import BaseFileLock, FileLock

from lakeweir.core.errors import NothingBuiltError, ServiceError

# Connections to one file share one engine, so these must be the same for dbt as for us.
CONFIG: dict[str, Any] = {"autoinstall_known_extensions": False}
_PATIENCE_SECONDS = 10.0
_READERS_SECONDS = 2.0
"""How long a writer waits for readers to leave, before it replaces the file with a copy."""


def writers_lock(file: Path) -> BaseFileLock:
    """Return the lock that keeps writers from opening a file that is about to be replaced."""
    return FileLock(file.with_suffix(".opening"), is_singleton=True)


def connect(file: Path, *, read_only: bool) -> duckdb.DuckDBPyConnection:
    if read_only and not file.exists():
        raise NothingBuiltError
    file.parent.mkdir(parents=True, exist_ok=True)
    started = time.monotonic()
    while True:
        waited = time.monotonic() - started
        try:
            with nullcontext() if read_only else writers_lock(file):
                if not read_only and waited >= _READERS_SECONDS:
                    _leave_to_its_readers(file)
                return duckdb.connect(file, read_only=read_only, config=dict(CONFIG))
        except duckdb.Error as error:
            if not any(sign in str(error) for sign in ("set lock", "already open")):
                raise ServiceError(f"{file} does not open: {error}") from error
            if waited >= _PATIENCE_SECONDS:
                raise ServiceError(
                    f"{file} is in use, probably by another `weir run`. Try again when that "
                    "has finished; `weir status` works meanwhile."
                ) from error
        time.sleep(0.2)


def _leave_to_its_readers(file: Path) -> None:
    """Replace the file with a copy. Its readers keep the old one until they connect again.

    Reading it meanwhile shows that it has no writer. Windows does not replace an open file.
    """
    copy = file.with_suffix(".copy")
    try:
        # Closing any handle of the file would give up the lock, so this one closes last.
        with file.open("rb") as old, duckdb.connect(file, read_only=True, config=dict(CONFIG)):
            with copy.open("wb") as new:
                shutil.copyfileobj(old, new)
                new.flush()
                os.fsync(new.fileno())
            shutil.copystat(file, copy)
            with suppress(PermissionError):
                copy.replace(file)
    finally:
        copy.unlink(missing_ok=True)
