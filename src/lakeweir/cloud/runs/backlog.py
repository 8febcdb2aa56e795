"""The backlog: deliveries and decisions in the lake that no run has loaded yet."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import accumulate

from lakeweir.cloud.intake.pending import pending_paths, read_caught_up
from lakeweir.core.causes import Cause
from lakeweir.core.decisions import list_decisions
from lakeweir.core.ports import Entry, Store
from lakeweir.core.records import read_record
from lakeweir.guard.generation import read_generation
from lakeweir.ingest.ledger import LEDGER, RETIRED_UNACCEPTED, Accepted, Ledger
from lakeweir.pipeline.state import LOADED, Loaded


def read_loaded(lake: Store) -> Loaded:
    loaded, generation = read_record(lake, LOADED, Loaded), read_generation(lake)
    if loaded is None or (generation and generation.number != loaded.generation):
        return Loaded()  # A new workspace starts with no tables.
    return loaded


@dataclass(frozen=True)
class Backlog:
    deliveries: tuple[Accepted, ...]
    """The accepted deliveries that are not loaded yet, oldest first."""
    decisions: tuple[Entry, ...]
    deferred_since: datetime | None

    @classmethod
    def read(cls, lake: Store) -> "Backlog":
        loaded = read_loaded(lake).records
        return cls._of(lake, (e.path for e in lake.list(LEDGER) if e.path not in loaded), loaded)

    @classmethod
    def glance(cls, lake: Store) -> "Backlog":
        """Read the backlog from the pending notes if possible, without listing the ledger."""
        if caught_up := read_caught_up(lake):
            return cls._of(lake, pending_paths(lake), caught_up.decisions)
        return cls.read(lake)

    @classmethod
    def _of(cls, lake: Store, deliveries: Iterable[str], loaded: Container[str]) -> "Backlog":
        accepted = filter(None, (read_record(lake, path, Accepted) for path in deliveries))
        attempts = (delivery.attempt for delivery in Ledger(lake).open_deliveries())
        deferred = (each.recorded_at for each in attempts if each.cause == Cause.LEFT_TO_JOB)
        new = (entry for entry in list_decisions(lake) if entry.path not in loaded)
        return cls(
            tuple(sorted(accepted, key=lambda each: (each.attempt.recorded_at, each.path))),
            tuple(entry for entry in new if not entry.path.startswith(RETIRED_UNACCEPTED)),
            min(deferred, default=None),
        )

    @property
    def rows(self) -> int:
        return sum(accepted.reading.rows for accepted in self.deliveries)

    @property
    def since(self) -> datetime | None:
        """When the oldest waiting delivery or decision arrived, or None if there is none."""
        times = [
            *(accepted.attempt.recorded_at for accepted in self.deliveries),
            *(decision.modified for decision in self.decisions),
        ]
        return min(filter(None, (*times, self.deferred_since)), default=None)

    def reaching(self, rows: int) -> datetime | None:
        """Return when the backlog reached this many rows."""
        running = zip(self.deliveries, self._running_rows(), strict=True)
        return next((each.attempt.recorded_at for each, total in running if total >= rows), None)

    def within(self, records: Container[str]) -> "Backlog":
        return replace(self, deliveries=tuple(a for a in self.deliveries if a.path in records))

    def next_batch(self, max_rows: int) -> tuple[Accepted, ...]:
        """Return the oldest deliveries that fit in `max_rows`, and always at least one."""
        return self.deliveries[: max(1, sum(total <= max_rows for total in self._running_rows()))]

    def _running_rows(self) -> Iterator[int]:
        return accumulate(accepted.reading.rows for accepted in self.deliveries)
