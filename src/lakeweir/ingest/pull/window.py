"""Incremental pulls from APIs and databases: the range of rows to read, and the stored cursor."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from lakeweir.core.ports import Store
from lakeweir.core.records import Record, Value, digest
from lakeweir.ingest.manifest import ManifestTotal
from lakeweir.ingest.pull.secrets import Secrets
from lakeweir.project.pulls.kinds import Postgres
from lakeweir.project.pulls.parts import Incremental
from lakeweir.project.pulls.rest import Rest
from lakeweir.project.rules.entities import Entity

Position = datetime | int
"""A value of the incremental column. A time has an offset only if the source gives one."""


class Behind(Value):
    """The count of source rows before the next window. If it grows, rows have arrived late."""

    before: Position
    rows: int


@dataclass(frozen=True)
class Window:
    """The range of rows that one pull is to read from an API or a database."""

    entity: Entity
    since: Position | None
    """Rows at or after this are wanted, or all rows if it is None. It includes the overlap."""
    folder: Path
    """An empty folder for the reader's files, which is removed afterwards."""
    secrets: Secrets
    behind: Behind | None
    next_since: Callable[[Position | None], Position | None]
    """Where the next window will start, given the newest position of this one."""


@dataclass(frozen=True)
class Extract:
    """The file of rows that a pull read for one window, with their count and totals."""

    file: Path
    rows: int
    newest: Position | None = None
    totals: tuple[ManifestTotal, ...] = ()
    behind: Behind | None = None
    is_senders_count: bool = True
    """False if `rows` is only our own count, which the source did not confirm."""


class Sent(Value):
    delivery: str
    content: str
    as_of: datetime


class Step(Value):
    """A delivery that moved the cursor, and from where."""

    delivery: str
    start: Position | None


class Cursor(Record):
    """How far a pull has come, stored as pulls/cursors/<entity>/<origin>.json."""

    position: Position | None = None
    """The newest incremental value so far. It moves only once the rows up to it are delivered."""
    last: Sent | None = None
    """The last delivery. It is stored before its manifest, so a killed pull ends under its id."""
    unconfirmed: tuple[Step, ...] = ()
    """The deliveries that have not yet been seen accepted, oldest first."""
    behind: Behind | None = None

    def confirmed(
        self, is_accepted: Callable[[str], bool], is_in_landing: Callable[[str], bool]
    ) -> "Cursor":
        """Forget accepted deliveries, and rewind to before any that was lost or retired."""
        waiting: list[Step] = []
        for step in self.unconfirmed:
            # In this order, since intake may move it from the one to the other meanwhile.
            if is_in_landing(step.delivery):
                waiting.append(step)
            elif not is_accepted(step.delivery):
                return self.changed(position=step.start, unconfirmed=tuple(waiting))
        return self.changed(unconfirmed=tuple(waiting))

    def stepping(self, delivery: str) -> "Cursor":
        is_known = any(step.delivery == delivery for step in self.unconfirmed)
        steps = (*self.unconfirmed, Step(delivery=delivery, start=self.position))
        return self if is_known else self.changed(unconfirmed=steps)

    def since(self, incremental: Incremental | None) -> Position | None:
        match self.position, incremental and incremental.overlap:
            case datetime() as time, timedelta() as span:
                return time - span
            case int() as number, int() as count:
                return number - count
        return None

    def moved_to(self, newest: Position | None, began: datetime, zone: str) -> "Cursor":
        # Never past the pull's start, or a row dated next year would hide all rows before it.
        if isinstance(newest, datetime):
            local = began.astimezone(ZoneInfo(zone)).replace(tzinfo=None)
            newest = min(newest, began if newest.tzinfo else local)
        return self if newest is None else self.changed(position=newest)


def cursor_path(pull: Rest | Postgres) -> str:
    column = pull.incremental and pull.incremental.column
    return f"pulls/cursors/{pull.entity}/{digest(pull.kind, pull.origin, column)}.json"


def cursor_in_use(lake: Store, pull: Rest | Postgres, names: Iterable[str]) -> str:
    """Return the cursor's path. A renamed entity's cursor stays under its earlier name."""
    paths = (cursor_path(pull.model_copy(update={"entity": name})) for name in names)
    return next(filter(lake.stat, paths), cursor_path(pull))
