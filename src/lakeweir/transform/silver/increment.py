"""What one build of an entity has to do."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class RuleChange:
    """An edit that may take rows out of Silver, and that nobody has confirmed."""

    built_as: str
    """The entity whose tables hold the rows now."""
    earlier_key: tuple[str, ...]
    described: str
    remedy: str
    code: str


@dataclass(frozen=True)
class Increment:
    is_whole: bool = True
    """All of Bronze is judged, and not only these deliveries and the rows that they touch."""
    is_rebuilt: bool = True
    """The rules have changed or a table is gone, so the tables are made anew."""
    deliveries: tuple[str, ...] = ()
    """Those that are new, or about which something new has been decided."""
    since: datetime | None = None
    """Where snapshots come in order: the time of the latest that Silver has."""
    has_decisions: bool = True
    """A row or a file that the build reads may have been resolved, retired or held."""
    followed: Collection[str] = ()
    """What Gold wants noted in `batch.touched`: the days of columns, `as_of` or `_moved`."""
    rule_changes: tuple[RuleChange, ...] = ()
    staged: tuple[str, ...] = ()
    """The deliveries that have rows in the stage, once it is written."""


WHOLE = Increment()
