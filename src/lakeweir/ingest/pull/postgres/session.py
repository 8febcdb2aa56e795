"""A read-only session in PostgreSQL, with errors that quote no row or secret."""

import re
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib.resources import files
from typing import Any

import certifi
import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.errors import InsufficientPrivilege, WrongObjectType
from psycopg.rows import namedtuple_row
from psycopg.sql import SQL, Composable

from lakeweir.core.errors import ServiceError, UsageError, WeirError
from lakeweir.ingest.pull.secrets import Secrets
from lakeweir.project.pulls.parts import Secret

Session = psycopg.Connection[Any]

_DEFAULTS = {
    "application_name": "weir",
    "connect_timeout": "30",
    "keepalives_idle": "60",
    "sslmode": "verify-full",
}
_PATIENCE_SECONDS = 5.0
_NOT_ABOUT_A_ROW = ("08", "0A", "25", "28", "3D", "3F", "40", "42", "53", "55", "57", "58")
"""Classes of SQLSTATE whose messages quote no row data, and so are safe in an alert."""


@contextmanager
def connected(secret: Secret, secrets: Secrets) -> Iterator[Session]:
    settings = _settings(secret, secrets)
    try:
        session = psycopg.connect(make_conninfo(**settings), row_factory=namedtuple_row)
    except psycopg.Error as error:
        raise _not_connected(secret, error) from error
    with closing(session):
        session.read_only = True
        try:
            yield session
        except psycopg.Error as error:
            raise _not_read(error) from error


def statement(name: str) -> SQL:
    return SQL(files(__package__).joinpath(f"sql/{name}.sql").read_text("utf-8"))


def writers_have_ended(session: Session) -> bool:
    """Wait briefly for the transactions that are writing now, and say whether they all ended."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    session.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
    with session.transaction():
        ((oldest_open, first_to_follow),) = session.execute(statement("transactions"))
        while oldest_open < first_to_follow and time.monotonic() < deadline:
            time.sleep(0.05)
            ((oldest_open, _),) = session.execute(statement("transactions"))
    return bool(oldest_open >= first_to_follow)


@contextmanager
def snapshot(session: Session, table: Composable) -> Iterator[None]:
    """Open a transaction in which every query sees the same rows."""
    session.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
    with session.transaction():
        session.execute(statement("settings"))
        # The first query takes the snapshot, in which a table that is being truncated and filled
        # again would look empty. Materialized views and columns granted singly cannot be locked.
        with suppress(WrongObjectType, InsufficientPrivilege), session.transaction():
            session.execute(SQL("lock table {} in access share mode").format(table))
        yield


def _settings(secret: Secret, secrets: Secrets) -> dict[str, str]:
    given = _DEFAULTS | _parsed(secret, secrets) | {"client_encoding": "UTF8"}
    for name in ("password", "sslpassword"):
        secrets.hide(given.get(name, ""))
    return {"sslrootcert": certifi.where()} | given if given["sslmode"] == "verify-full" else given


def _parsed(secret: Secret, secrets: Secrets) -> dict[str, str]:
    # If a password is not escaped, libpq takes part of it for an address, and quotes it in errors.
    with suppress(psycopg.ProgrammingError):
        given = {key: str(value) for key, value in conninfo_to_dict(secrets.reveal(secret)).items()}
        address = given.get("host", "") + given.get("dbname", "")
        if "@" not in address and re.fullmatch("[0-9,]*", given.get("port", "")):
            return given
    raise UsageError(
        f"The secret {secret.secret} is not a connection string such as "
        "postgresql://USER:PASSWORD@db.example.com/DATABASE. In the password, write "
        "@ as %40, / as %2F, % as %25 and a space as %20."
    )


def _not_connected(secret: Secret, error: psycopg.Error) -> WeirError:
    why = str(error).partition("\n")[0].removeprefix("connection failed: ").rstrip(".")
    step = f"Check the secret {secret.secret}, and that the server can be reached from here."
    if "does not support SSL" in why:
        step = f"To do without encryption, add sslmode=disable to the secret {secret.secret}."
    elif "certificate verify failed" in why:
        step = f"Name the file of its authority in the secret {secret.secret}, as sslrootcert."
    return ServiceError(f"PostgreSQL did not connect: {why}. {step}")


def _not_read(error: psycopg.Error) -> WeirError:
    if error.sqlstate and not error.sqlstate.startswith(_NOT_ABOUT_A_ROW):
        return ServiceError(
            f"PostgreSQL failed with {type(error).__name__} ({error.sqlstate}). Its message may "
            "quote a row, so it is left out: select from the table yourself to see it. "
            "Nothing was delivered."
        )
    why = error.diag.message_primary or str(error).partition("\n")[0]
    if isinstance(error, psycopg.ProgrammingError):
        step = error.diag.message_hint or (
            "Check the pull's names, whose case counts, and that its user may select them."
        )
        return UsageError(f"PostgreSQL says: {why}. {step}")
    return ServiceError(f"PostgreSQL says: {why}. Nothing was delivered; pull again.")
