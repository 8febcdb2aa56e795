"""Prove a close: add up its kept rows, and build its period again from the archive.

The build is a real run on DuckDB, in a temporary project that has only what the close pins.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import partial

import sqlglot

from lakeweir.app.session.local import LocalSession, now
from lakeweir.app.session.reported import kept_tables, scratch_project
from lakeweir.core.chain import read_document
from lakeweir.core.ports import Store, Warehouse
from lakeweir.core.records import Exact, Value, drafted
from lakeweir.ingest.ledger import LEDGER, RETIRED, Ledger, carry_over
from lakeweir.ingest.status import NotAcceptedError
from lakeweir.ingest.verify import read_afresh
from lakeweir.periods import (
    Close,
    Dating,
    Figure,
    Period,
    PeriodTable,
    Pins,
    compared,
    figures_of,
    period_tables,
    read_pins,
    unpack_project,
)
from lakeweir.pipeline.audit import Damage, audit_close
from lakeweir.pipeline.state import read_current_state
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.queries import Queries
from lakeweir.reconcile.totals import Totals


class Proven(Value):
    """One figure: as recorded, as the kept rows add up, and as the archive gives it again."""

    table: str
    column: str
    currency: str | None
    reported: Exact
    kept: Exact
    rebuilt: Exact

    @property
    def is_same(self) -> bool:
        return self.reported == self.kept == self.rebuilt


class Proof(Value):
    damage: tuple[Damage, ...] = ()
    """Changed or lost files. With any, nothing is built."""
    figures: tuple[Proven, ...] = ()
    obstacles: tuple[str, ...] = ()
    """What could not be read or built again. It may explain a difference."""

    @property
    def holds(self) -> bool:
        return not self.damage and all(each.is_same for each in self.figures)


def prove(session: LocalSession, close: Close) -> Proof:
    with session.progress() as report:
        if damage := audit_close(session.lake, close, partial(report, "Hashing")):
            return Proof(damage=tuple(damage))
        pins = read_pins(session.lake, close)
        kept = _kept_figures(session, close, pins)
        with scratch_project() as layout:
            unpack_project(session.lake, close, layout.root)
            trial = LocalSession(layout.root)
            _copy_records(session.lake, pins, trial.lake)
            obstacles = list(_read_archive(session.lake, trial, partial(report, "Reading")))
            report("Building", 0, 0)
            rebuilt = _rebuilt_figures(trial, session.env, close, pins)
            unbuilt = read_current_state(trial.lake).unbuilt
    obstacles += (f"{step.step} did not build again: {step.detail}" for step in unbuilt)
    return Proof(figures=tuple(_side_by_side(close, pins, kept, rebuilt)), obstacles=obstacles)


def _kept_figures(session: LocalSession, close: Close, pins: Pins) -> list[Figure]:
    always = Dating(by="the close", time=f"date '{Period(close.period).first_day}'")

    def on_duckdb(sql: str) -> str:
        return sql if session.is_local else sqlglot.transpile(sql, "databricks", "duckdb")[0]

    tables = [
        each.changed(
            dating=always,
            slice=None,
            amounts={c: on_duckdb(sql) for c, sql in each.amounts.items()},
        )
        for each in pins.tables.values()
        if each.dating and each.amounts
    ]
    with kept_tables(session, close, pins, (each.table for each in tables)) as warehouse:
        return _figures(tables, close, warehouse)


def _copy_records(lake: Store, pins: Pins, target: Store) -> None:
    """Copy the pinned records, except retirements of deliveries that are not pinned.

    After a rename, one of those could be taken for that of a pinned delivery with the same id.
    """
    deliveries = set(pins.deliveries)
    for path in (*pins.deliveries, *pins.decisions):
        retires = f"{LEDGER}{path.removeprefix(RETIRED).partition('.')[0]}.json"
        if retires in deliveries or not path.startswith(f"{RETIRED}/"):
            with drafted(target, path, read_document(lake, path) or b"") as draft:
                draft.create()


def _read_archive(
    lake: Store, trial: LocalSession, progress: Callable[[int, int], None]
) -> Iterator[str]:
    """Write the trial's Bronze from the originals. Yield what its rules cannot read."""
    carry_over(trial.loaded, trial.lake)
    ledger = Ledger(trial.lake)
    for done, accepted in enumerate(deliveries := ledger.accepted()):
        progress(done, len(deliveries))
        reading = accepted.reading.changed(parts=())
        try:
            if accepted.purged:
                yield f"{accepted.entity} {accepted.delivery} has been purged."
            elif entity := trial.loaded.entities.get(accepted.entity):
                reading = read_afresh(accepted, entity, lake, trial.lake, now())
        except NotAcceptedError as refusal:
            yield f"The close's rules cannot read {accepted.entity} {accepted.delivery}: {refusal}"
        ledger.amend(accepted.changed(reading=reading, rereadings=()))


def _rebuilt_figures(trial: LocalSession, env: str, close: Close, pins: Pins) -> list[Figure]:
    with trial.pipeline() as pipeline:
        # It goes by that environment's senders, and has no archive of its own to erase from.
        replace(pipeline, environment=env, erases=False).run(as_of=pins.as_of)
        models = {model.table: model for model in read_current_state(trial.lake).models}
        gold = Gold(models, trial.loaded.entities, Queries(pipeline.warehouse))
        tables = period_tables(trial.loaded, gold, close.dated_by)
        return _figures(tables.values(), close, pipeline.warehouse)


def _figures(tables: Iterable[PeriodTable], close: Close, warehouse: Warehouse) -> list[Figure]:
    period, totals = Period(close.period), Totals(Queries(warehouse))
    return figures_of(tables, [period], totals, warehouse.dialect)[period]


def _side_by_side(
    close: Close, pins: Pins, kept: list[Figure], rebuilt: list[Figure]
) -> Iterator[Proven]:
    ours, theirs = ({c.name: c for c in compared(close, each, pins)} for each in (kept, rebuilt))
    for name, change in (ours | theirs).items():
        yield Proven(
            **change.model_dump(exclude={"now"}),
            kept=ours[name].now if name in ours else Decimal(0),
            rebuilt=theirs[name].now if name in theirs else Decimal(0),
        )
