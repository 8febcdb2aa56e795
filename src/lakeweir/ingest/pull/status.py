"""How each source's latest pull went: pulls/turns/<source>.json in the lake."""

from datetime import UTC, datetime
from pathlib import PurePosixPath

from lakeweir.core.ports import Store
from lakeweir.core.records import Record, read_record, replace_record

_TURNS = "pulls/turns"
_NEVER = datetime(1970, 1, 1, tzinfo=UTC)


class Turn(Record):
    began_at: datetime = _NEVER
    has_ended: bool = True
    """Written false beforehand, since a Function that runs out of time leaves no other trace."""
    failure: str | None = None


def latest_turn(lake: Store, source: str) -> Turn:
    return read_record(lake, f"{_TURNS}/{source}.json", Turn) or Turn()


def record_turn(lake: Store, source: str, turn: Turn) -> None:
    replace_record(lake, f"{_TURNS}/{source}.json", turn)


def pull_failures(lake: Store) -> dict[str, str]:
    """By source, which the rules may no longer have."""
    sources = (PurePosixPath(entry.path).stem for entry in lake.list(_TURNS))
    return {source: why for source in sources if (why := latest_turn(lake, source).failure)}
