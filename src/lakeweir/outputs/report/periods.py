"""The report's closed periods, each with its history and, if it has changed, its bridge."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from lakeweir.core.causes import Cause
from lakeweir.core.errors import WeirError
from lakeweir.core.escaping import MASKED
from lakeweir.core.ports import Store, Warehouse
from lakeweir.outputs.report.bounded import Bounded, first
from lakeweir.outputs.report.mask import Mask, cut
from lakeweir.periods import (
    ROWS,
    Acknowledgement,
    Books,
    Bridged,
    Change,
    Close,
    ClosedPeriod,
    Part,
    PeriodTable,
    Restatement,
    bridge_of,
    closed_periods,
    read_pins,
)
from lakeweir.project.meta import Model
from lakeweir.reconcile.queries import grouped

_MOST_PERIODS, _MOST_EVENTS = 120, 4
_MOST_BRIDGES, _MOST_FIGURES, _MOST_ROWS = 12, 12, 3


@dataclass(frozen=True)
class Event:
    """A close, or an acknowledgement with the changes that it covered."""

    decision: Close | Acknowledgement
    version: int
    changes: Sequence[Change] = ()


@dataclass(frozen=True)
class ShownPeriod:
    close: Close
    state: str
    history: Bounded[Event]
    """The latest first."""
    changes: Bounded[Change]
    bridge: Sequence[Bridged] | None
    """Explains the changes that are shown. Empty if it could not be read, and None if not tried."""

    @property
    def next_step(self) -> str:
        return Cause.PERIOD_CHANGED.remedy.replace("MONTH", self.close.period)


@dataclass(frozen=True)
class ClosedPeriods:
    lake: Store
    warehouse: Warehouse
    models: Mapping[str, Model]
    mask: Mask

    def read(self, restated: Sequence[Restatement]) -> Bounded[ShownPeriod]:
        """List the periods with an unacknowledged change first, and otherwise the latest first."""
        periods = closed_periods(self.lake, restated)[::-1]
        periods.sort(key=lambda each: each.state != "changed")
        bridged = [each.close.period for each in periods if each.restatement][:_MOST_BRIDGES]
        shown = (self._shown(p, p.close.period in bridged) for p in periods[:_MOST_PERIODS])
        return Bounded(tuple(shown), len(periods))

    def _shown(self, period: ClosedPeriod, is_bridged: bool) -> ShownPeriod:
        close, restatement = period.close, period.restatement
        events = [Event(each, each.version) for each in period.versions]
        for each in self._acknowledgements.get(close.period, ()):
            events.append(Event(each, each.restatement.version, _largest_first(each.restatement)))
        events.sort(key=lambda event: event.decision.decided_at, reverse=True)
        changes = first(_MOST_FIGURES, _largest_first(restatement) if restatement else ())
        bridge = self._bridge(close, changes.shown) if is_bridged else None
        return ShownPeriod(close, period.state, first(_MOST_EVENTS, events), changes, bridge)

    def _bridge(self, close: Close, changes: Sequence[Change]) -> list[Bridged]:
        tables = {each.table for each in changes}
        try:
            found = bridge_of(close, self.lake, self.warehouse, _MOST_ROWS, only=tables)
            pins, books = read_pins(self.lake, close), Books.read(self.lake)
        except (WeirError, OSError):  # Its message may quote a row. `weir changes` shows it.
            return []
        by_name, figures = {each.name: each for each in found}, []
        for figure in (by_name[each.name] for each in changes if each.name in by_name):
            shows_keys = self._shows_keys(pins.tables[figure.table], books)
            parts = tuple(_masked(part, shows_keys) for part in figure.parts)
            figures.append(figure.changed(parts=parts))
        return figures

    def _shows_keys(self, then: PeriodTable, books: Books) -> bool:
        """Whether no personal column is in its rows' keys: an entity's key, or a model's grain."""
        if not (now := books.tables.get(books.name_of(then.table))):
            return False
        if then.origin and now.origin and now.origin.key:
            entity = books.renames.get(then.origin.entity, then.origin.entity)
            is_plain = self.mask.shows(f"silver.{entity}", now.origin.key)
            return is_plain and entity == now.origin.entity
        # The catalog describes today's models, and so says nothing of an earlier grain.
        models = (self.models.get(trace[0].table) for trace in now.traces)
        is_plain = all(each and self.mask.shows(each.table, each.grain) for each in models)
        return is_plain and then.traces == now.traces

    @cached_property
    def _acknowledgements(self) -> Mapping[str, list[Acknowledgement]]:
        return grouped(Acknowledgement.read_all(self.lake), lambda each: each.restatement.period)


def _largest_first(restatement: Restatement) -> list[Change]:
    def rank(change: Change) -> tuple[bool, Decimal]:
        return change.column != ROWS, change.difference.copy_abs()

    return sorted(restatement.changes, key=rank, reverse=True)


def _masked(part: Part, shows_keys: bool) -> Part:
    rows = (r.changed(key=r.key and (cut(r.key) if shows_keys else MASKED)) for r in part.rows)
    return part.changed(rows=tuple(rows))
