"""The bridge from a close's figures to today's: why each one moved, down to key, file and row."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Context, Decimal

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Row, Store, Warehouse
from lakeweir.core.records import Exact, Value
from lakeweir.ingest.ledger import Ledger
from lakeweir.periods.ancestors import Source, Sources
from lakeweir.periods.figures import figures_of
from lakeweir.periods.kept import read_pins, table_file
from lakeweir.periods.period import Period
from lakeweir.periods.records import Change, Close
from lakeweir.periods.restated import compared
from lakeweir.periods.sources import Books
from lakeweir.periods.tables import ROWS, PeriodTable, Rates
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


class Rate(Value):
    rate: Exact
    currency: str | None
    day: date | None
    """The rate's own day, which is earlier than the row's if it was carried."""
    place: Place | None

    def __str__(self) -> str:
        of = f" for {self.currency} on {self.day}" * bool(self.day)
        return f"{self.rate:f}{of}" + f" ({self.place})" * bool(self.place)


class ChangedRow(Value):
    key: str | None
    """None for a line without a key."""
    reported: Exact
    now: Exact
    reported_from: Place | None
    now_from: Place | None
    dropped_by: str | None = None
    """The delivery that superseded the row's own, and lacks the row."""
    reported_rate: Rate | None = None
    now_rate: Rate | None = None
    """Both rates are given only where they are the cause."""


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
    sources = Sources(period, read_pins(lake, close), books, by_entity)
    explainer = _Explainer(close, sources, queries, limit)
    return [each for table in reported for each in explainer.explain(by_table.get(table, []))]


@dataclass(frozen=True)
class _Explainer:
    close: Close
    sources: Sources
    queries: Queries
    limit: int

    def explain(self, changes: list[Change]) -> Iterator[Bridged]:
        """Explain the figures of one table, with one query."""
        if not changes:
            return
        then, books = self.sources.pins.tables[changes[0].table], self.sources.books
        columns, now = list(then.amounts), books.tables.get(books.name_of(then.table))
        source = self.sources.of(then.origin, now.origin if now else None)
        found, replaced_by = (
            self._changed_rows(then, now, source),
            source.replaced_by if source else {},
        )
        by_figure = grouped(found, lambda row: (columns[row["nth"]], row["currency"]))
        for change in changes:
            by_cause = grouped(by_figure.get(change.name[1:], ()), lambda row: row["cause"])
            causes = (cause for cause in Cause if cause in by_cause)
            parts = [_part(cause, by_cause[cause], change, replaced_by) for cause in causes]
            parts = [part for part in parts if part.amount or change.column != ROWS]
            explained = exact_sum(part.amount for part in parts)
            if rest := exact_sum((change.difference, explained.copy_negate())):
                parts.append(Part(cause=Cause.UNTRACED, amount=rest, count=0, rows=()))
            yield Bridged(**dict(change), parts=tuple(parts))

    def _changed_rows(
        self, then: PeriodTable, now: PeriodTable | None, source: Source | None
    ) -> list[Row]:
        period, pins, books = self.sources.period, self.sources.pins, self.sources.books
        stored, sql = self.queries.warehouse.stored_relation, self.queries.sql
        kept = {table: stored(self.close.path_of(table_file(table))) for table in pins.tables}
        read = {trace[0].table for trace in (now.traces if now else ())}
        live = {table: f"({books.tables[table].rows(period, sql)})" for table in read}
        rates = {}
        if now and (was := _rates(then, pins)) and (are := _rates(now, books)):
            rates["reported"] = kept[was.table], was.quote
            rates["now"] = sql.table(are.table), are.quote
        return self.queries.run(
            "bridge",
            period=period,
            columns=list(then.amounts),
            sides=[(then, kept), *([(now, live)] if now else [])],
            still_reported=now.amounts if now else (),
            converted=now.converted if now else (),
            source=source,
            kept=kept,
            rates=rates,
            otherwise=_cause_of_the_rest(then, now),
            limit=max(self.limit, 1),
        )


def _rates(table: PeriodTable, books: Books) -> Rates | None:
    found = (books.tables[trace[0].table].rates for trace in table.traces)
    return next((each for each in found if each and each.table in books.tables), None)


def _cause_of_the_rest(then: PeriodTable, now: PeriodTable | None) -> Cause:
    """Say why a row counts differently, although what was delivered for it is the same."""
    if now is None:
        return Cause.MODELS_CHANGED if then.models else Cause.RULES_CHANGED
    if then.rules != now.rules:
        return Cause.RULES_CHANGED if then.models == now.models else Cause.RULES_AND_MODELS_CHANGED
    return Cause.UPSTREAM_CHANGED if then.models == now.models else Cause.MODELS_CHANGED


def _part(cause: Cause, rows: list[Row], change: Change, replaced_by: Mapping[str, str]) -> Part:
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
            dropped_by=replaced_by.get(row["reported_delivery"])
            if cause == Cause.CORRECTED and row["now_delivery"] is None
            else None,
            reported_rate=_rate(row, "reported") if cause == Cause.RATE_CHANGED else None,
            now_rate=_rate(row, "now") if cause == Cause.RATE_CHANGED else None,
        )
        for row in rows
    )
    total = exact_sum((rows[0]["all_now"], rows[0]["all_reported"].copy_negate()))
    return Part(cause=cause, amount=shown(total), count=rows[0]["items"], rows=tuple(changed))


def _rate(row: Row, side: str) -> Rate:
    currency, _, day = (row[f"{side}_quote"] or "").rpartition(" ")
    return Rate(
        rate=Decimal(f"{row[f'{side}_rate'].normalize(_WIDE):f}"),
        currency=currency or None,
        day=date.fromisoformat(day) if day else None,
        place=_place(row, f"{side}_rate"),
    )


def _place(row: Row, side: str) -> Place | None:
    found = {part: row.get(f"{side}_{part}") for part in Place.model_fields}
    return None if found["delivery"] is None else Place(**found)
