"""An entity and its parents as the bridge's SQL reads them: each with the fates of its files."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from lakeweir.ingest.ledger import Accepted
from lakeweir.periods.period import Period
from lakeweir.periods.sources import Books, Fate, Pins, fates, snapshots_before
from lakeweir.periods.tables import Origin
from lakeweir.reconcile.layers import back_to_the_original


@dataclass(frozen=True)
class Source:
    """One entity since a close. `sql/causes.sql` reads it."""

    name: str
    """Names its queries: `own` for the table's entity, and `own_0` for that one's first parent."""
    then: Origin
    origin: Origin
    fates: list[Fate]
    snapshots: list[Fate]
    replaced_by: dict[str, str]
    """Each delivery that has been superseded since, and the one that counts in its place."""
    parents: list[tuple[int, "Source"]]
    """Those that it had at the close too, each with its place in `origin.parents`."""


@dataclass(frozen=True)
class Sources:
    period: Period
    pins: Pins
    books: Books
    deliveries: Mapping[str, list[Accepted]]

    def of(self, then: Origin | None, now: Origin | None, name: str = "own") -> Source | None:
        """Return the entity that both describe, or None if they do not describe the same one."""
        if not (then and now and self.books.renames.get(then.entity, then.entity) == now.entity):
            return None
        own = {each.delivery: each for each in self.deliveries.get(now.entity, [])}
        known, dating = list(fates(self.pins, self.books, own)), now.dating
        end = self.period.end(dating.zone) if dating and dating.zone and dating.until else None
        replaced_by = {
            earlier: each.delivery
            for each in known
            if each.fate == "correcting"
            for earlier in back_to_the_original(own[each.delivery], own)[1:]
        }
        snapshots = snapshots_before(end, self.books, own.values(), known)
        parents = list(self._parents(then, now, name))
        return Source(name, then, now, known, snapshots, replaced_by, parents)

    def _parents(self, then: Origin, now: Origin, name: str) -> Iterator[tuple[int, Source]]:
        for at, parent in enumerate(now.parents):
            kept = (
                p.origin for p in then.parents if f"silver.{p.origin.entity}" in self.pins.tables
            )
            found = (self.of(each, parent.origin, f"{name}_{at}") for each in kept)
            if source := next(filter(None, found), None):
                yield at, source
