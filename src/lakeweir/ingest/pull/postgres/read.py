"""Read a PostgreSQL table's new rows, with their count and totals, in one consistent snapshot."""

import logging
from dataclasses import replace
from pathlib import Path

from psycopg.sql import Identifier

from lakeweir.ingest.pull.postgres.rows import Rows, count_and_total, table_of
from lakeweir.ingest.pull.postgres.session import (
    Session,
    connected,
    snapshot,
    statement,
    writers_have_ended,
)
from lakeweir.ingest.pull.window import Behind, Extract, Position, Window
from lakeweir.project.pulls.kinds import Postgres

_STILL_WRITING = (
    "%s: a transaction on the server is still writing, so the next pull starts where this one "
    "did. If it is always so, find that transaction in pg_stat_activity."
)


def read_postgres(pull: Postgres, window: Window) -> Extract:
    file = window.folder / f"{pull.entity}.csv"
    with connected(pull.connection, window.secrets) as session:
        # An open transaction may commit rows that are older than any overlap.
        may_move = not pull.incremental or writers_have_ended(session)
        with snapshot(session, table_of(pull)):
            since = None if _has_missed_rows(session, pull, window) else window.since
            rows = Rows.of(session, pull, since)
            extract = count_and_total(session, rows, window.entity, file)
            _copy(session, rows, file)
            newest = extract.newest if may_move else None
            start = window.next_since(newest)
            behind = None if start is None else _behind(session, pull, start)
    if not may_move:
        logging.getLogger(__name__).warning(_STILL_WRITING, pull.entity)
    return replace(extract, newest=newest, behind=behind)


def _has_missed_rows(session: Session, pull: Postgres, window: Window) -> bool:
    """Whether an incremental pull would miss rows: late arrivals, or ids that have restarted."""
    if window.since is None or window.behind is None:
        return False
    has_grown = _behind(session, pull, window.behind.before).rows > window.behind.rows
    return has_grown or not _ask(session, "reaches", pull, window.since)


def _behind(session: Session, pull: Postgres, position: Position) -> Behind:
    return Behind(before=position, rows=_ask(session, "behind", pull, position))


def _ask(session: Session, name: str, pull: Postgres, position: Position) -> int:
    column = Identifier(pull.incremental.column if pull.incremental else "")
    query = statement(name).format(table=table_of(pull), column=column, position=position)
    ((answer,),) = session.execute(query)
    return int(answer)


def _copy(session: Session, rows: Rows, file: Path) -> None:
    # The server writes the text, so no value ever becomes a Python number or time.
    with file.open("wb") as csv, session.cursor().copy(rows.as_csv) as lines:
        csv.writelines(lines)
