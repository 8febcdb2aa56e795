"""The scope of one build of an entity: all of Bronze or some deliveries, and any rule changes."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class RuleChange:
    """An unconfirmed edit to the rules, such as a new `key`, that may take rows out of Silver."""

    built_as: str
    """The entity whose tables hold the rows now."""
    earlier_key: tuple[str, ...]
    described: str
    remedy: str
    code: str


@dataclass(frozen=True)
class Increment:
    is_whole: bool = True
    """Whether all of Bronze is staged, rather than only `deliveries` and the rows they affect."""
    is_rebuilt: bool = True
    """Whether the tables are created anew, because the rules changed or a table is missing."""
    deliveries: tuple[str, ...] = ()
    """The deliveries that are new, or that have a new decision."""
    since: datetime | None = None
    """The as-of time of Silver's latest snapshot, if the new snapshots come in order."""
    has_decisions: bool = True
    """Whether a row or file that the build reads may have been resolved, retired or held."""
    followed: Collection[str] = ()
    """The changes to record for Gold in `batch.touched`: date columns, `as_of` or `_moved`."""
    rule_changes: tuple[RuleChange, ...] = ()
    staged: tuple[str, ...] = ()
    """The deliveries that have rows in the stage, once it is written."""


WHOLE = Increment()
