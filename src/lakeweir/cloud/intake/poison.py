"""Queue messages that failed every time. They are hints, so none takes a delivery with it."""

from datetime import datetime

from lakeweir.cloud.intake.events import BadMessageError, landed_path
from lakeweir.core.ports import Store
from lakeweir.core.records import Record, read_record, replace_record, safe_name

_KEPT_CHARACTERS = 4000


class Poisoned(Record):
    """A queue message that failed every time."""
    path: str | None
    """The file in landing that it was about, if it could be read."""
    message: str
    recorded_at: datetime


def record_poison(lake: Store, message: bytes, now: datetime) -> Poisoned:
    try:
        path = landed_path(message)
    except BadMessageError:
        path = None
    text = message.decode(errors="replace")[:_KEPT_CHARACTERS]
    poisoned = Poisoned(path=path, message=text, recorded_at=now)
    replace_record(lake, f"poison/{safe_name(path or text)}.json", poisoned)
    return poisoned


def poisoned_since(lake: Store, since: datetime) -> list[Poisoned]:
    recent = (entry for entry in lake.list("poison") if entry.modified >= since)
    return list(filter(None, (read_record(lake, entry.path, Poisoned) for entry in recent)))
