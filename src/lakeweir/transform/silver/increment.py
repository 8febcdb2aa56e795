"""The scope of one build of an entity: all of Bronze or some deliveries, and any rule changes."""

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
    """Whether all of Bronze is staged, and not only these deliveries and the rows they touch."""
    is_rebuilt: bool = True
    """Whether the tables are created again, since the rules have changed or one is gone."""
    deliveries: tuple[str, ...] = ()
    """The deliveries that are new, or that have a new decision."""
    since: datetime | None = None
    """If snapshots come in order, the time of the latest one that Silver has."""
    has_decisions: bool = True
    """Whether a row or file that the build reads may have been resolved, retired or held."""
    followed: Collection[str] = ()
    """What Gold wants noted in `batch.touched`: the days of columns, `as_of` or `_moved`."""
    rule_changes: tuple[RuleChange, ...] = ()
    staged: tuple[str, ...] = ()
    """The deliveries that have rows in the stage, once it is written."""


WHOLE = Increment()
