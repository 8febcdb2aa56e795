"""What the tables were built from: at a close, and at the last run. A bridge compares the two."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import NamedTuple, Self

from pydantic import Field

from lakeweir.core.errors import UsageError
from lakeweir.core.ports import Store
from lakeweir.core.records import Record, Value, digest, read_record, replace_record
from lakeweir.ingest.ledger import Accepted, Batch
from lakeweir.periods.tables import PeriodTable
from lakeweir.reconcile.layers import back_to_the_original

_BOOKS = "state/periods.json"
_NO_LONGER = {"retired": "retired", "superseded": "replaced"}


class Decided(Value):
    """What is left out of a delivery."""

    files: dict[str, str] = Field(default_factory=dict)
    """Why a whole file is: `retired`, `superseded`, `held` or `duplicate`."""
    resolved: str | None = None
    """A digest of the quarantined rows that people have resolved."""
    held_against: tuple[str, ...] = ()
    """The deliveries that it is held for contradicting."""

    @classmethod
    def of(cls, batch: Batch, accepted: Accepted) -> Self:
        is_superseded = (batch.retirement(accepted) or "").startswith("superseded")
        files = {
            source.name: "superseded" if is_superseded else why
            for source in accepted.reading.sources
            if (why := batch.left_out_as(accepted, source.name))
        }
        resolved = batch.resolved_rows(accepted)
        name = accepted.entity, accepted.delivery
        holds = (h for a in batch.holds.attempts if (a.entity, a.delivery) == name for h in a.holds)
        return cls(
            files=files,
            resolved=digest(resolved) if resolved else None,
            held_against=tuple(hold.against for hold in holds if hold.against),
        )


class Books(Record):
    """The tables as the last run left them. It is kept only once a period is closed."""

    tables: dict[str, PeriodTable]
    decided: dict[str, Decided]
    """By the path of its ledger record, each delivery of which something is left out."""
    renames: dict[str, str]
    snapshots: tuple[str, ...] = ()
    """The paths of the snapshots that are loaded. An empty one has no row to say so."""

    @classmethod
    def of(cls, tables: dict[str, PeriodTable], batch: Batch, renames: dict[str, str]) -> "Books":
        decided = {a.path: Decided.of(batch, a) for a in batch.deliveries if batch.has_decisions(a)}
        whole = {t.origin.entity for t in tables.values() if t.origin and t.origin.is_snapshot}
        snapshots = tuple(sorted(a.path for a in batch.deliveries if a.entity in whole))
        return Books(tables=tables, decided=decided, renames=renames, snapshots=snapshots)

    @classmethod
    def read(cls, lake: Store) -> "Books":
        if books := read_record(lake, _BOOKS, Books):
            return books
        raise UsageError("No run has checked the closed periods yet. Run `weir reconcile` first.")

    def save(self, lake: Store) -> None:
        replace_record(lake, _BOOKS, self)

    def name_of(self, table: str) -> str:
        """Return today's name for a table of a close, whose entity may have been renamed."""
        for suffix in ("", "_history"):
            name = self.renames.get(table.removeprefix("silver.").removesuffix(suffix))
            if name and table.startswith("silver.") and table not in self.tables:
                return f"silver.{name}{suffix}"
        return table


class Pins(Books):
    """Everything that a close was built from, except the project's files."""

    as_of: datetime
    """The time that the models took for now."""
    deliveries: tuple[str, ...]
    decisions: tuple[str, ...]
    """Like `deliveries`, the paths of their records."""


class Fate(NamedTuple):
    """What has become of one delivered file since a close. `sql/causes.sql` reads it."""

    delivery: str
    file: str
    fate: str
    original: str
    """The first delivery in its line of corrections."""


def fates(pins: Pins, books: Books, deliveries: Mapping[str, Accepted]) -> Iterator[Fate]:
    """Yield the fate of each of an entity's files, unless nothing is special about it."""
    paths = set(pins.deliveries)
    pinned = {delivery for delivery, accepted in deliveries.items() if accepted.path in paths}
    for delivery, accepted in deliveries.items():
        then, now = (each.decided.get(accepted.path, Decided()) for each in (pins, books))
        earlier = back_to_the_original(accepted, deliveries)
        for file in (source.name for source in accepted.reading.sources):
            if delivery not in pinned:
                arrived = "late" if pinned.isdisjoint(earlier) else "correcting"
                fate = "absent" if file in now.files else arrived
            elif file in then.files:
                fate = "absent" if file in now.files else "let_in"
            elif file in now.files:
                held = "left_out" if pinned.issuperset(now.held_against) else "replaced"
                fate = _NO_LONGER.get(now.files[file], held)
            else:
                fate = "same" if then.resolved == now.resolved else "resolved"
            if fate != "same" or earlier[1:]:
                yield Fate(delivery, file, fate, earlier[-1])


def snapshots_before(
    end: datetime | None, books: Books, deliveries: Iterable[Accepted], known: Iterable[Fate]
) -> list[Fate]:
    """Return the fate of each loaded snapshot that was taken before `end`, oldest first."""
    loaded, by_delivery = set(books.snapshots), {each.delivery: each for each in known}
    taken = sorted(
        (as_of, accepted.delivery)
        for accepted in deliveries
        if accepted.path in loaded and (as_of := accepted.manifest.as_of)
        if end is None or as_of < end
    )
    return [by_delivery.get(name, Fate(name, "", "same", name)) for _, name in taken]
