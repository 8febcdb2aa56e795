"""How far a pull has come: pulls/cursors/<entity>/<origin>.json in the lake."""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from lakeweir.core.ports import Store
from lakeweir.core.records import Record, Value, digest
from lakeweir.ingest.pull.extract import Behind, Position
from lakeweir.project.pulls.kinds import Postgres
from lakeweir.project.pulls.parts import Incremental
from lakeweir.project.pulls.rest import Rest


class Sent(Value):
    delivery: str
    content: str
    as_of: datetime


class Step(Value):
    """A delivery that moved the cursor, and from where."""

    delivery: str
    start: Position | None


class Cursor(Record):
    position: Position | None = None
    """Moves only once a manifest names every row up to it."""
    last: Sent | None = None
    """Written before its manifest, so that a pull that was killed is finished under its id."""
    unconfirmed: tuple[Step, ...] = ()
    """Oldest first, until they are seen to be accepted."""
    behind: Behind | None = None

    def confirmed(
        self, is_accepted: Callable[[str], bool], is_in_landing: Callable[[str], bool]
    ) -> "Cursor":
        """It goes back to before a delivery that was set aside or lost, whose rows never came."""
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
        """Never past the pull's start, or a row dated next year would hide all before it."""
        if isinstance(newest, datetime):
            local = began.astimezone(ZoneInfo(zone)).replace(tzinfo=None)
            newest = min(newest, began if newest.tzinfo else local)
        return self if newest is None else self.changed(position=newest)


def cursor_path(pull: Rest | Postgres) -> str:
    column = pull.incremental and pull.incremental.column
    return f"pulls/cursors/{pull.entity}/{digest(pull.kind, pull.origin, column)}.json"


def cursor_in_use(lake: Store, pull: Rest | Postgres, earlier_names: Iterable[str]) -> str:
    """A renamed entity's cursor stays where it was."""
    own = cursor_path(pull)
    earlier = (cursor_path(pull.model_copy(update={"entity": name})) for name in earlier_names)
    return next(filter(lake.stat, (own, *earlier)), own)
