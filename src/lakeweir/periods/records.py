"""The records of a close, which are sealed in the hash chain and never change.

closes/<period>/v<number>.json      a close: its figures, and the hashes of the files that it keeps
acknowledgements/<time>.json        someone's word that they know how a closed period has changed
reported/<period>/<run>/...         the files that a close keeps
"""

from collections.abc import Iterable
from decimal import Decimal
from typing import Literal

from pydantic import Field

from lakeweir.core.decisions import Decision
from lakeweir.core.ports import Store
from lakeweir.core.records import Exact, Value, digest, document_of
from lakeweir.project.values.currencies import EXPONENTS
from lakeweir.project.values.numbers import exact_sum

Name = tuple[str, str, str | None]
"""What tells one figure from another: its table, column and currency."""


class Named(Value):
    table: str
    column: str
    """A money column, or `rows` for the count of rows."""
    currency: str | None

    @property
    def name(self) -> Name:
        return self.table, self.column, self.currency


class Figure(Named):
    amount: Exact


class Change(Named):
    """A figure as it was reported, and as it is now."""

    reported: Exact
    now: Exact
    gone: Literal["table", "column"] | None = None
    """What is no longer reported, if that is why `now` is zero."""

    @property
    def difference(self) -> Decimal:
        return exact_sum((self.now, self.reported.copy_negate()))

    def __str__(self) -> str:
        return self.since("reported")

    def since(self, event: str) -> str:
        # In a row whose fields have shifted, anything may stand where the currency should.
        unit = f" {self.currency}" * (self.currency in EXPONENTS)
        was = f"{self.table} {self.column} was {event} as {self.reported:,f}{unit}"
        if self.gone:
            return f"{was}, and the {self.gone} is no longer reported"
        return f"{was}, and is now {self.now:,f} ({self.difference:+,f})"


class OpenItem(Value):
    """Something unsettled that bears on a period. It quotes no row."""

    subject: str
    cause: str
    detail: str
    next_step: str


class BreakTotal(Value):
    """The breaks of one kind and age that were open at a period's end."""

    check_name: str
    cause: str
    currency: str | None
    age_days: int | None
    is_due: bool
    breaks: int
    amount: Exact


class KeptFile(Value):
    bytes: int
    sha256: str
    was: tuple[str, ...] = ()
    """Its earlier hashes, if erasures have rewritten it."""


class Close(Decision):
    """One version of a period, as it was reported."""

    folder = "closes"

    period: str
    version: int
    project: str
    timezone: str
    release: str
    chain_head: str | None
    """The hash that vouched for the ledger and the decisions, just before this close."""
    deliveries: int
    figures: tuple[Figure, ...]
    columns: dict[str, tuple[str, ...]]
    """The columns that each table reports, whether or not the period has rows of it."""
    dated_by: dict[str, str | None]
    """For each table that is kept, the date that puts its rows in a period, if any."""
    undated: dict[str, int] = Field(default_factory=dict)
    """How many rows of an entity's table lack that date, and so are in no period."""
    breaks: tuple[BreakTotal, ...] = ()
    open_items: tuple[OpenItem, ...] = ()
    kept_in: str = ""
    files: dict[str, KeptFile] = Field(default_factory=dict)
    """The files under `kept_in`, by name."""

    @property
    def name(self) -> str:
        return f"{self.period}-v{self.version}"

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.period}/v{self.version}.json"

    def path_of(self, name: str) -> str:
        rewrites = len(self.files[name].was)
        return f"{self.kept_in}/{f'erased-{rewrites}.' * bool(rewrites)}{name}"

    @property
    def id(self) -> str:
        return digest(self.name, self.decided_at)

    @property
    def subject(self) -> str:
        return self.name

    @property
    def details(self) -> list[tuple[str, str]]:
        return [("with open", f"{item.subject} ({item.cause})") for item in self.open_items]

    def to_store(self, lake: Store) -> dict[str, bytes]:
        return {self.path: document_of(self)}


class Restatement(Value):
    """The figures of a closed period that are no longer as they were reported."""

    period: str
    version: int
    changes: tuple[Change, ...]
    news: tuple[Change, ...] = Field(default=(), exclude=True)
    """The changes since an earlier acknowledgement, if `unacknowledged` found one."""

    @property
    def identity(self) -> str:
        """A digest of the new figures. An acknowledgement covers these, and no later change."""
        figures = [(each.name, each.now.as_integer_ratio()) for each in self.changes]
        return digest(self.period, self.version, figures)


class Acknowledgement(Decision):
    folder = "acknowledgements"

    restatement: Restatement

    @property
    def id(self) -> str:
        return digest(self.restatement.identity, self.decided_at)

    @property
    def subject(self) -> str:
        return f"{self.restatement.period}-v{self.restatement.version}"

    @property
    def details(self) -> list[tuple[str, str]]:
        return [("changed", str(each)) for each in self.restatement.changes]

    def news_in(self, changes: Iterable[Change]) -> tuple[Change, ...]:
        """Return the figures that have moved since. In each, `reported` is what it knew of."""
        known = {each.name: each for each in self.restatement.changes}
        back = {name: e.changed(now=e.reported, gone=None) for name, e in known.items()}
        moved = (
            each.changed(reported=known[name].now) if name in known else each
            for name, each in (back | {each.name: each for each in changes}).items()
        )
        return tuple(each for each in moved if each.difference)
