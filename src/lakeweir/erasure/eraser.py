"""A run's step that applies erasures, purges and `retention` to the lake, before Silver is built.

A kill at any point loses nothing, and the next run finishes the work. That follows from the order:

1. New transcripts and Bronze files are written. Nothing names them yet.
2. The closes and the records are rewritten, while Bronze still shows which values to look for.
3. The ledger takes the new files, and notes the old ones.
4. The old ones are deleted.
5. The run builds the tables again. Only then does the engine let go of their old rows.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property

from lakeweir.core import chain
from lakeweir.core.errors import ConfigError, UsageError
from lakeweir.core.ports import Entry, Store, Warehouse
from lakeweir.core.records import digest, document_of
from lakeweir.erasure.cells import Editor, Found
from lakeweir.erasure.closes import KeptRows
from lakeweir.erasure.mentions import Mentions
from lakeweir.erasure.purging import destroy_copies, quoted_by_attempts
from lakeweir.erasure.records import Erasure, Mark, Purge, Screened, TokenKey
from lakeweir.erasure.scope import Scope
from lakeweir.erasure.search import Search
from lakeweir.erasure.tokens import Tokens
from lakeweir.ingest.integrity import parts
from lakeweir.ingest.ledger import Accepted, Batch, Ledger
from lakeweir.ingest.verify import purged, rewrite
from lakeweir.periods import Close, forget_unrecorded
from lakeweir.project.load import Project
from lakeweir.project.values.tokens import PATTERN
from lakeweir.reconcile.calendar import Calendar
from lakeweir.reconcile.memory import MEMORY
from lakeweir.reconcile.queries import Queries
from lakeweir.transform.catalog import Inheritance


def next_expiry(project: Project, now: datetime) -> datetime | None:
    """Return when `retention` could next erase more, if any entity has one."""
    calendar = Calendar.of(project.settings)
    rules = filter(None, (entity.retention for entity in project.entities.values()))
    day = min((each.next_change(calendar.day_of(now)) for each in rules), default=None)
    return calendar.end_of(day - timedelta(days=1)) if day else None


@dataclass(frozen=True)
class Eraser:
    project: Project
    lake: Store
    warehouse: Warehouse
    batch: Batch
    """The deliveries that Bronze holds."""
    loaded: Collection[tuple[str, str]]
    """The entity and id of those whose rows may have got beyond Bronze."""
    inherit: Callable[[], Inheritance]
    build_view: Callable[[str], None]
    now: datetime
    said: list[str]
    """Gains a sentence on each entity in which something is erased."""

    def apply(self) -> bool:
        """Erase what is due. Return whether that changed the ledger or the decisions."""
        before, head = Screened.read(self.lake), chain.chain_head(self.lake)
        due = (purge for purge in Purge.read_all(self.lake) if purge.id not in before.decisions)
        purges = [purge for purge in due if not purge.accepted or purge.accepted in self._by_path]
        found, (search, within, under) = Found(), self._search(before)
        amended = [*self._rewritten(search, within, found), *self._purged(purges)]
        decisions = before.decisions | {e.id for e in self._erasures} | {p.id for p in purges}
        was_loaded = any((each.entity, each.delivery) in self.loaded for each in amended)
        is_deep = was_loaded or decisions != before.decisions
        state = before.changed(
            has_leftovers=before.has_leftovers or is_deep,
            in_bronze=before.in_bronze | {accepted.entity for accepted in amended},
        )
        if amended or is_deep:
            state.changed(under={}).save(self.lake)
            found.words |= quoted_by_attempts(self.lake, purges) if purges else set()
            self._rewrite_records(found, amended)
            for accepted in amended:
                Ledger(self.lake).amend(accepted)
            destroy_copies(self.lake, purges)
            self.said.extend(self._described(found))
        state.changed(
            decisions=decisions,
            under=under,
            deliveries=frozenset(self._by_path),
            marks=tuple(sorted(search.marks, key=repr)),
        ).save(self.lake)
        return bool(amended) or is_deep or chain.chain_head(self.lake) != head

    def _search(
        self, before: Screened
    ) -> tuple[Search, dict[str, Collection[str] | None], dict[str, str]]:
        """Search the deliveries that are new, or all of an entity if there is more to look for."""
        ids, scope = sorted(each.id for each in self._erasures), self._scope
        marks = set(self._usable([mark for each in self._erasures for mark in each.marks]))
        expiring = {name: day for name in self.project.entities if (day := self._first_day(name))}
        under = {
            name: digest(ids, columns.erased, expiring.get(name), repr(scope.links))
            for name, columns in scope.columns.items()
        }
        if before.under.get("") == (erasures := digest(ids)):
            marks |= set(self._usable(before.marks))
        within: dict[str, Collection[str] | None] = {}
        for name in sorted({*(mark.entity for mark in marks), *expiring}):
            new = [a.delivery for a in self.batch.of(name) if a.path not in before.deliveries]
            if under[name] != before.under.get(name):
                within[name] = None
            elif new:
                within[name] = new
        for name in self.project.entities if within else ():
            if scope.columns[name].erased or any(name == link.source for link in scope.links):
                self.build_view(name)
        queries = Queries(self.warehouse, __package__)
        key = TokenKey().stored(self.lake) if within else TokenKey()
        expired = {name: self._expired(name, day, queries) for name, day in expiring.items()}
        search = Search(scope, Tokens(key.key), queries, expired)
        search.run(marks, within)
        return search, within, under | {"": erasures}

    def _rewritten(
        self, search: Search, within: dict[str, Collection[str] | None], found: Found
    ) -> Iterator[Accepted]:
        for name in sorted({*within, *search.hits}):
            own = {accepted.delivery: accepted for accepted in self.batch.of(name)}
            entity, personal = self.project.entities[name], self._scope.columns[name].erased
            for delivery, edits in Editor(search, found).edits(name, within.get(name)):
                scrub = Mentions(self._scope, found).scrub
                yield rewrite(own[delivery], entity, self.lake, edits, scrub, personal, self.now)

    def _purged(self, purges: Sequence[Purge]) -> Iterator[Accepted]:
        for path in {purge.accepted for purge in purges}:
            if (accepted := self._by_path.get(path or "")) and not accepted.purged:
                was_void = (accepted.entity, accepted.delivery) in self.batch.holds.void
                yield purged(accepted, self.lake, was_void, self.now)

    def _rewrite_records(self, found: Found, amended: Sequence[Accepted]) -> None:
        lake, mentions = self.lake, Mentions(self._scope, found)
        names = {accepted.entity for accepted in amended}
        for path in (MEMORY, *(f"state/measured/{name}.json" for name in names)):
            if entry := lake.stat(path):  # Caches, which hold hashes and totals of the old values.
                lake.delete(entry)
        gone = frozenset((each.entity, each.delivery) for each in amended if each.purged)
        kept, closes = KeptRows(self._scope, found, lake, gone), Close.read_all(lake)
        erased = [kept.erased(close) for close in closes] if amended else closes
        chain.rewrite(lake, {new.path: document_of(new) for new in erased if new not in closes})
        forget_unrecorded(lake, erased)
        mentions.scrub_records(lake, but={accepted.path for accepted in amended})

    def _described(self, found: Found) -> Iterator[str]:
        for name, places in sorted(found.places.items()):
            columns = ", ".join(c for (entity, c), n in found.cells.items() if entity == name and n)
            why = (
                "`retention` or an erasure"
                if self.project.entities[name].retention
                else "an erasure"
            )
            yield f"Erased by {why}: {columns}, in {len(places):,} of the rows of {name}."

    def _usable(self, marks: Sequence[Mark]) -> Iterator[Mark]:
        for mark in marks:
            name = self.project.renames.get(mark.entity, mark.entity)
            if entity := self.project.entities.get(name):
                if lost := dict(mark.tokens).keys() - entity.columns.keys():
                    raise UsageError(
                        f"Someone is erased by {name}.{min(lost)}, which the rules no longer have. "
                        "Keep that column, or end the erasure with `weir decision undo`."
                    )
                yield mark.changed(entity=name)

    def _first_day(self, name: str) -> date | None:
        retention = self.project.entities[name].retention
        today = Calendar.of(self.project.settings).day_of(self.now)
        is_wanted = retention and self._scope.columns[name].expiring
        return retention.first_day_kept(today) if retention and is_wanted else None

    def _expired(self, name: str, first_day: date, queries: Queries) -> str:
        """Return SQL for whether a row is too old. One without a date is as old as its delivery."""
        entity, sql = self.project.entities[name], queries.sql
        start = Calendar.of(self.project.settings).end_of(first_day - timedelta(days=1))
        came = (a.delivery for a in self.batch.of(name) if a.attempt.recorded_at < start)
        is_old = f"({queries.among_deliveries(came)})"
        if since := entity.retained_since:
            is_date = entity.types[since] == "date"
            limit = f"date '{first_day}'" if is_date else f"timestamp '{start:%Y-%m-%d %H:%M:%S}'"
            is_old = f"coalesce({sql.quote(since)} < {limit}, {is_old})"
        texts = (f"cast({sql.quote(c)} as string)" for c in self._scope.columns[name].expiring)
        is_left = " or ".join(f"not {sql.matches(text, PATTERN)}" for text in texts)
        return f"({is_old} and (_fault is not null or {is_left}))"

    @cached_property
    def _erasures(self) -> list[Erasure]:
        return Erasure.in_force(self.lake)

    @cached_property
    def _by_path(self) -> dict[str, Accepted]:
        return {accepted.path: accepted for accepted in self.batch.deliveries}

    @cached_property
    def _scope(self) -> Scope:
        known = self.inherit()
        if not known.catalog.is_whole:  # Loading on would let an erased person back in.
            raise ConfigError(known.catalog.problems)
        return Scope.of(self.project, known, self._erasures)


def delete_dropped(lake: Store, since: datetime | None) -> list[Entry]:
    """Delete the files that erasures have replaced, and any that a killed one never came to use.

    An unnamed Bronze file may also be on its way in, unless it is older than `since`.
    Return those that are spared for that reason.
    """
    ledger = Ledger(lake).accepted()
    dropped = {path for each in ledger for note in each.rereadings for path in note.dropped}
    named = {*(part.path for part in parts(ledger)), *(p for a in ledger for p in a.archive)}
    spared = []
    for entry in [*lake.list("archive"), *lake.list("bronze")]:
        is_ours = "/transcripts/" in entry.path or (
            entry.path.startswith("bronze/") and (since is None or entry.modified < since)
        )
        if entry.path in dropped or (is_ours and entry.path not in named):
            lake.delete(entry)
        elif entry.path.startswith("bronze/") and entry.path not in named:
            spared.append(entry)
    return spared
