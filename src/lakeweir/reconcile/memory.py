"""The ladder's cache of totals and results between runs, which `weir reconcile` bypasses.

A check of the layers that fails on kept totals is run again on the whole table.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from importlib.metadata import version

from pydantic import Field

from lakeweir.core.ports import Store
from lakeweir.core.records import DamagedError, Record, Value, digest, read_record, replace_record
from lakeweir.reconcile.changes import Changes
from lakeweir.reconcile.matching.decisions import Applied
from lakeweir.reconcile.queries import Queries
from lakeweir.reconcile.results import Result, Verdict
from lakeweir.reconcile.totals import Measured, Totals

MEMORY = "state/ladder.json"


class Keys(Value):
    """A set of distinct keys, as their count and the sum of their hashes."""

    count: int = 0
    checksum: int = 0

    @classmethod
    def sum(cls, parts: Collection["Keys"]) -> "Keys":
        return cls(count=sum(p.count for p in parts), checksum=sum(p.checksum for p in parts))


class Delivered(Value):
    """A cache of the keys counted in Bronze so far, since Bronze is costly to read again."""

    deliveries: frozenset[str] = frozenset()
    keys: Keys = Keys()


class ItemsMade(Value):
    """Digests of the inputs to a business check's stored items, to tell which days changed."""

    query: str
    matches: frozenset[str]
    days: dict[str, str]
    """For each business day, a digest of both sides' lines."""


class Outcome(Value):
    """A check's results, which stay valid until one of its tables is written."""

    tables: tuple[str, ...]
    results: tuple[Result, ...]
    deadlines: tuple[datetime, ...] = ()
    applied: tuple[Applied, ...] = ()


class Memory(Record):
    build: str | None = None
    """The id of the build whose tables this cache describes."""
    release: str | None = None
    """The Lakeweir version that wrote it. Another version may check differently."""
    afresh_at: datetime | None = None
    """When the ladder last read every table in full. None during a backlog, to force a reread."""
    totals: tuple[Measured, ...] = ()
    types: dict[str, str] = Field(default_factory=dict)
    delivered: dict[str, Delivered] = Field(default_factory=dict)
    items: dict[str, ItemsMade] = Field(default_factory=dict)
    outcomes: dict[str, Outcome] = Field(default_factory=dict)
    """Cached results, by a digest of each check's inputs other than its tables."""
    decisions: tuple[Applied, ...] = ()
    """What became of each decision about a break. It is shown to people, and no check reads it."""

    @classmethod
    def read(cls, lake: Store) -> "Memory":
        with suppress(DamagedError):
            return read_record(lake, MEMORY, cls) or cls()
        return cls()

    def is_due(self, oldest: datetime) -> bool:
        is_old = self.afresh_at is None or self.afresh_at <= oldest
        return is_old or self.release != version("lakeweir")

    def save(self, lake: Store) -> None:
        replace_record(lake, MEMORY, self)


class Kept:
    """The ladder's cache during one run: the stored `Memory`, less what `changes` made stale."""

    def __init__(
        self, queries: Queries, memory: Memory | None = None, changes: Changes | None = None
    ) -> None:
        self._memory = memory = memory or Memory()
        if changes is None or changes.since is None or changes.since != memory.build:
            memory, changes = Memory(totals=memory.totals), Changes()
        self.queries, self.changes, self.is_afresh = queries, changes, changes.since is None
        queries.types.update(memory.types)
        self.totals = Totals(self.queries)
        self.totals.update(memory.totals, changes)
        self.items, self.decisions = dict(memory.items), self._memory.decisions
        delivered = memory.delivered.items()
        self.delivered = {name: d for name, d in delivered if f"staging.{name}" in changes.tables}
        self._valid = {k: o for k, o in memory.outcomes.items() if not changes.touch(o.tables)}
        self._outcomes: dict[str, Outcome] = {}

    def outcome(self, key: str) -> Outcome | None:
        if found := self._valid.get(key):
            self._outcomes[key] = found
        return found

    def keep(self, key: str, outcome: Outcome) -> None:
        self._outcomes[key] = outcome

    def results(
        self, subject: object, tables: Iterable[str], check: Iterator[Result]
    ) -> list[Result]:
        """Return a check's cached results if they are still valid, or else run it. Cache passes."""
        key = digest(subject)
        if found := self.outcome(key):
            return list(found.results)
        results = list(check)
        if all(result.status in (Verdict.PASS, Verdict.EXPLAINED) for result in results):
            self.keep(key, Outcome(tables=tuple(tables), results=tuple(results)))
        return results

    def memory(self, build: str | None, now: datetime, *, is_whole: bool) -> Memory:
        """Return the cache to store. After a full run of the ladder, unused entries are dropped."""
        afresh_at = now if self.is_afresh else self._memory.afresh_at
        return self._memory.changed(
            build=build,
            release=version("lakeweir"),
            afresh_at=afresh_at if is_whole else None,
            totals=self.totals.to_keep(unasked=not is_whole),
            types=self.queries.types,
            delivered=self.delivered,
            items=self.items,
            decisions=self.decisions,
            outcomes=self._outcomes if is_whole else self._valid | self._outcomes,
        )
