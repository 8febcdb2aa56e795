"""The API's results: plain values, which can be compared and pickled."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from lakeweir.core.errors import DataError
from lakeweir.core.escaping import escape

_MOST_PROBLEMS = 10


@dataclass(frozen=True, kw_only=True)
class Problem:
    subject: str
    cause: str
    detail: str
    """A description of the problem, which may quote a row's data."""
    next_step: str
    is_break: bool
    """True for a break in a business check, which `fail_on="pipeline"` ignores."""


@dataclass(frozen=True, kw_only=True)
class Check:
    """One comparison of the ladder, in one currency."""

    rung: str
    name: str
    status: str
    cause: str | None
    expected: Decimal | None
    actual: Decimal | None
    currency: str | None


@dataclass(frozen=True, kw_only=True)
class Delivery:
    entity: str | None
    """The entity's name, or None if the delivery's manifest cannot be read."""
    id: str
    status: str


@dataclass(frozen=True, kw_only=True)
class Status:
    """The state of an environment's data. As a boolean, it is false while any problem is open."""

    verdict: str
    problems: tuple[Problem, ...]
    checks: tuple[Check, ...]
    checked_at: datetime | None
    is_behind: bool
    """True if deliveries, decisions or edits are waiting for the next run."""
    quarantined_rows: int

    @property
    def ok(self) -> bool:
        return not self.problems

    def __bool__(self) -> bool:
        return self.ok


@dataclass(frozen=True, kw_only=True)
class Run(Status):
    """What a run did, and the status that it left."""

    run_id: str | None
    """The run's id, or None if there was nothing to do."""
    deliveries: tuple[Delivery, ...]
    built: tuple[str, ...]
    warnings: tuple[str, ...]


class ProblemsError(DataError):
    """Raised when problems are open. The message quotes no data, since schedulers log it."""

    result: Status

    def __init__(self, result: Status) -> None:
        super().__init__(result)  # Pickling passes these arguments back.
        self.result = result

    def __str__(self) -> str:
        lines = [f"{each.subject} ({each.cause})" for each in self.result.problems]
        if more := len(lines[_MOST_PROBLEMS:]):
            lines[_MOST_PROBLEMS:] = [f"and {more:,} more"]
        return "\n  ".join(["Needs attention:", *map(escape, lines)])
