"""The bridge from a close's figures to today's: why each one moved, down to key, file and row."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from decimal import Context, Decimal

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Row, Store, Warehouse
from lakeweir.core.records import Exact, Value
from lakeweir.ingest.ledger import Accepted, Ledger
from lakeweir.periods.figures import figures_of
from lakeweir.periods.kept import read_pins, table_file
from lakeweir.periods.period import Period
from lakeweir.periods.records import Change, Close
from lakeweir.periods.restated import compared
from lakeweir.periods.sources import Books, Pins, fates, snapshots_before
from lakeweir.periods.tables import ROWS, Origin, PeriodTable
from lakeweir.project.values.numbers import exact_sum
from lakeweir.reconcile.queries import Queries, grouped
from lakeweir.reconcile.totals import Totals

_WIDE = Context(prec=80)


class Place(Value):
    delivery: str
    file: str
    row: int

    def __str__(self) -> str:
        return f"{self.file} row {self.row} in {self.delivery}"


class ChangedRow(Value):
    key: str | None
    """None for a line without a key."""
    reported: Exact
    now: Exact
    reported_from: Place | None
    now_from: Place | None


class Part(Value):
    cause: Cause
    amount: Exact
    count: int
    """How many keys or lines changed for this cause."""
    rows: tuple[ChangedRow, ...]
    """The largest of those."""


class Bridged(Change):
    parts: tuple[Part, ...]
    """They add up to the difference, exactly."""


def bridge_of(
    close: Close,
    lake: Store,
    warehouse: Warehouse,
    limit: int,
    only: Collection[str] | None = None,
) -> list[Bridged]:
    """Explain each figure, or those of `only` some tables. A part lists up to `limit` rows."""
    period, books, queries = Period(close.period), Books.read(lake), Queries(warehouse, __package__)
    reported = [table for table in close.columns if only is None or table in only]
    today = filter(None, (books.tables.get(books.name_of(table)) for table in reported))
    now = figures_of(today, [period], Totals(queries), queries.sql)[period]
    by_table = grouped(compared(close, now, books), lambda change: change.table)
    by_entity = grouped(Ledger(lake).accepted(), lambda accepted: accepted.entity)
    explainer = _Explainer(close, read_pins(lake, close), books, by_entity, queries, limit)
    return [each for table in reported for each in explainer.explain(by_table.get(table, []))]


@dataclass(frozen=True)
class _Explainer:
    close: Close
    pins: Pins
    books: Books
    deliveries: Mapping[str, list[Accepted]]
    queries: Queries
    limit: int

    def explain(self, changes: list[Change]) -> Iterator[Bridged]:
        """Explain the figures of one table, with one query."""
        if not changes:
            return
        then = self.pins.tables[changes[0].table]
        columns = list(then.amounts)
        found = self._changed_rows(then, self.books.tables.get(self.books.name_of(then.table)))
        by_figure = grouped(found, lambda row: (columns[row["nth"]], row["currency"]))
        for change in changes:
            by_cause = grouped(by_figure.get(change.name[1:], ()), lambda row: row["cause"])
            causes = (cause for cause in Cause if cause in by_cause)
            parts = [_part(cause, by_cause[cause], change) for cause in causes]
            parts = [part for part in parts if part.amount or change.column != ROWS]
            explained = exact_sum(part.amount for part in parts)
            if rest := exact_sum((change.difference, explained.copy_negate())):
                parts.append(Part(cause=Cause.UNTRACED, amount=rest, count=0, rows=()))
            yield Bridged(**dict(change), parts=tuple(parts))

    def _changed_rows(self, then: PeriodTable, now: PeriodTable | None) -> list[Row]:
        period, warehouse = Period(self.close.period), self.queries.warehouse
        origin = self._shared_origin(then, now)
        own = self.deliveries.get(origin.entity, []) if origin else []
        known = list(fates(self.pins, self.books, {each.delivery: each for each in own}))
        dating = origin.dating if origin else None
        end = period.end(dating.zone) if dating and dating.zone and dating.until else None
        kept = {
            table: warehouse.stored_relation(self.close.path_of(table_file(table)))
            for table in self.pins.tables
        }
        read = {trace[0].table for trace in (now.traces if now else ())}
        live = {t: f"({self.books.tables[t].rows(period, self.queries.sql)})" for t in read}
        return self.queries.run(
            "bridge",
            period=period,
            columns=list(then.amounts),
            sides=[(then, kept), *([(now, live)] if now else [])],
            still_reported=now.amounts if now else (),
            converted=now.converted if now else (),
            origin=origin,
            fates=known,
            snapshots=snapshots_before(end, self.books, own, known),
            otherwise=_cause_of_the_rest(then, now),
            limit=max(self.limit, 1),
        )

    def _shared_origin(self, then: PeriodTable, now: PeriodTable | None) -> Origin | None:
        if not (then.origin and now and now.origin):
            return None
        entity = self.books.renames.get(then.origin.entity, then.origin.entity)
        return now.origin if entity == now.origin.entity else None


def _cause_of_the_rest(then: PeriodTable, now: PeriodTable | None) -> Cause:
    """Say why a row counts differently, although what was delivered for it is the same."""
    if now is None:
        return Cause.MODELS_CHANGED if then.models else Cause.RULES_CHANGED
    if then.rules != now.rules:
        return Cause.RULES_CHANGED if then.models == now.models else Cause.RULES_AND_MODELS_CHANGED
    return Cause.UPSTREAM_CHANGED if then.models == now.models else Cause.MODELS_CHANGED


def _part(cause: Cause, rows: list[Row], change: Change) -> Part:
    def shown(amount: Decimal) -> Decimal:
        """Give an amount its figure's decimal places, unless it has more."""
        rounded = amount.quantize(change.difference, context=_WIDE)
        return rounded if rounded == amount else amount.normalize(_WIDE)

    changed = (
        ChangedRow(
            key=row["item_key"],
            reported=shown(row["reported"]),
            now=shown(row["now"]),
            reported_from=_place(row, "reported"),
            now_from=_place(row, "now"),
        )
        for row in rows
    )
    total = exact_sum((rows[0]["all_now"], rows[0]["all_reported"].copy_negate()))
    return Part(cause=cause, amount=shown(total), count=rows[0]["items"], rows=tuple(changed))


def _place(row: Row, side: str) -> Place | None:
    found = {part: row[f"{side}_{part}"] for part in Place.model_fields}
    return None if found["delivery"] is None else Place(**found)
