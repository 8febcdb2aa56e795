"""Close a period: check it, keep its rows, and record its figures.

The record is written last, in one step. A close that is cut short leaves the period as it was.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version

from lakeweir.core.chain import chain_head
from lakeweir.core.decisions import list_decisions
from lakeweir.core.errors import ConfigError, NothingBuiltError, UsageError, suggest
from lakeweir.erasure import ERASURES
from lakeweir.ingest.ledger import LEDGER, Accepted, Batch
from lakeweir.periods import (
    BREAKS_KEPT,
    Books,
    BreakTotal,
    Close,
    Keeper,
    Period,
    PeriodTable,
    Pins,
    dates_of,
    figures_of,
    forget_unrecorded,
    is_kept_already,
    period_tables,
    undated_rows,
)
from lakeweir.pipeline.closing.cut_off import BREAKS_AT_CUT_OFF, ladder_at_end
from lakeweir.pipeline.closing.open_items import OpenItems
from lakeweir.pipeline.closing.order import Closed, Closing
from lakeweir.pipeline.health import read_health
from lakeweir.pipeline.run import Pipeline
from lakeweir.pipeline.state.history import Journal, inputs_version
from lakeweir.pipeline.state.lost_records import check_for_lost_records, seal_records
from lakeweir.pipeline.state.progress import Progress
from lakeweir.project.load import Project
from lakeweir.project.meta import Model
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.memory import Kept
from lakeweir.reconcile.queries import Queries
from lakeweir.transform.project_files import project_files


def close_period(pipeline: Pipeline, closing: Closing) -> Closed:
    lake, queries = pipeline.lake, Queries(pipeline.warehouse, "lakeweir.periods")
    progress = check_for_lost_records(lake, pipeline.warehouse, queries.tables)
    journal = Journal("close", lake, pipeline.clock, None, pipeline.tariff)
    if journal.current_state.run_id is None or progress.as_of is None:
        raise NothingBuiltError
    seal_records(lake, progress)
    closer = _Closer(pipeline, closing, journal, progress, Kept(queries))
    with journal.step("close"):
        closed = closer.close()
    if closed.outcome == "closed":
        others = (r for r in journal.current_state.restated if r.period != closing.period)
        journal.update(restated=tuple(others))
        pipeline.record(journal)
    return closed


@dataclass(frozen=True)
class _Closer:
    pipeline: Pipeline
    closing: Closing
    journal: Journal
    progress: Progress
    kept: Kept

    def close(self) -> Closed:
        pipeline, closing, project = self.pipeline, self.closing, self.pipeline.project
        batch, unloaded = self._deliveries()
        # Erasures change no figure, and their key must not go into an evidence pack.
        listed = (entry.path for entry in list_decisions(pipeline.lake))
        decisions = tuple(sorted(path for path in listed if not path.startswith(ERASURES)))
        self._require_built_from(unloaded)
        pipeline.read_graph(self.journal)
        models, queries = self.journal.current_state.models, self.kept.queries
        gold = Gold({model.table: model for model in models}, project.entities, queries)
        tables = period_tables(project, gold, dates_of(self._closes), is_closing=True)
        _require_dates(project, models, tables)
        books = Books.of(tables, batch, project.renames)
        paths = tuple(sorted(accepted.path for accepted in batch.deliveries))
        pins = Pins(**dict(books), as_of=batch.as_of, deliveries=paths, decisions=decisions)

        health = read_health(pipeline.landing, pipeline.lake, pipeline.clock())
        health = replace(health, environment=pipeline.environment)
        given = self._period, project, pipeline.landing, health, batch, unloaded, tables, queries
        pipeline.report("Reconciling", 0, 0)
        with ladder_at_end(
            self._period, project, pipeline.lake, self.kept, batch, models
        ) as ladder:
            items = OpenItems(*given)
            close = self._draft(pins).changed(open_items=items.find(ladder))
            if close.open_items and not closing.with_open_items:
                return Closed(outcome="refused", close=close)
            # An earlier close may have figures of a summary that this one keeps whole.
            watched = period_tables(project, gold, dates_of([*self._closes, close]))
            closed = self._record(close, books.changed(tables=watched), pins)
        whole = (m for m in models if m.table in tables and not tables[m.table].dating)
        return closed.changed(
            without_period=tuple(m.name for m in whole if m.amounts and m.period is None),
            settled_since=items.settled_since(ladder),
        )

    def _record(self, close: Close, books: Books, pins: Pins) -> Closed:
        lake, warehouse = self.pipeline.lake, self.pipeline.warehouse
        files, last = project_files(self.pipeline.project), self._versions[-1:]
        if last and _says(last[0]) == _says(close) and is_kept_already(lake, last[0], pins, files):
            return Closed(outcome="unchanged", close=last[0])
        if self.closing.dry_run:
            return Closed(outcome="tried", close=close)
        self.pipeline.report("Keeping the rows", 0, 0)
        forget_unrecorded(lake, self._closes)
        keeper = Keeper.of(lake, self._period, self.journal.run_id)
        rows = {name: t.rows(self._period, warehouse.dialect) for name, t in pins.tables.items()}
        keeper.keep_tables(warehouse, rows | {BREAKS_KEPT: f"select * from {BREAKS_AT_CUT_OFF}"})
        keeper.keep_sources(pins, files)
        books.save(lake)
        close = close.changed(kept_in=keeper.folder, files=keeper.files)
        close.record(lake)
        return Closed(outcome="closed", close=close)

    def _draft(self, pins: Pins) -> Close:
        period, project, queries = self._period, self.pipeline.project, self.kept.queries
        tables, totals = pins.tables.values(), self.kept.totals
        of_entities = (t for t in tables if t.table.removeprefix("silver.") in project.entities)
        breaks = queries.run("break_totals", table=BREAKS_AT_CUT_OFF)
        return Close(
            **dict(self.closing.signature),
            period=period,
            version=self._versions[-1].version + 1 if self._versions else 1,
            project=project.settings.name,
            timezone=project.settings.timezone,
            release=version("lakeweir"),
            chain_head=chain_head(self.pipeline.lake),
            deliveries=len(pins.deliveries),
            figures=tuple(figures_of(tables, [period], totals, queries.sql)[period]),
            columns={each.table: tuple(each.amounts) for each in tables if each.amounts},
            dated_by={each.table: each.dating and each.dating.by for each in tables},
            undated=undated_rows(of_entities, totals),
            breaks=tuple(BreakTotal(**row) for row in breaks),
        )

    def _deliveries(self) -> tuple[Batch, list[Accepted]]:
        """Return the batch that the tables were built from, and the deliveries accepted since."""
        batch = Batch.read(self.pipeline.lake, self.progress.as_of or self.journal.as_of)
        built = self.progress.deliveries
        unloaded = [
            a for a in batch.deliveries if a.delivery not in built.get(a.entity, [a.delivery])
        ]
        waiting = {accepted.path for accepted in unloaded}
        loaded = tuple(accepted for accepted in batch.deliveries if accepted.path not in waiting)
        return replace(batch, deliveries=loaded), unloaded

    def _require_built_from(self, unloaded: list[Accepted]) -> None:
        """Refuse unless the tables are what the pinned sources give, or no one could prove them."""
        lake, state, progress = self.pipeline.lake, self.journal.current_state, self.progress
        if state.unbuilt or progress.behind:
            names = ", ".join(step.step for step in state.unbuilt) or "Some models"
            raise UsageError(f"{names} did not build, so nothing is closed. See `weir status`.")
        waiting = {accepted.path for accepted in unloaded}
        ledger = (entry for entry in lake.list(LEDGER) if entry.path not in waiting)
        inputs = inputs_version(self.pipeline.project.layout, lake, ledger)
        if state.error or progress.inputs != inputs or progress.run_id != state.built_by:
            raise UsageError(
                "The tables are behind the rules, the models or the decisions, so nothing is "
                "closed. Run `weir run` first."
            )

    @property
    def _period(self) -> Period:
        return Period(self.closing.period)

    @cached_property
    def _closes(self) -> list[Close]:
        return Close.read_all(self.pipeline.lake)

    @property
    def _versions(self) -> list[Close]:
        own = (close for close in self._closes if close.period == self._period)
        return sorted(own, key=lambda close: close.version)


def _says(close: Close) -> object:
    return close.figures, close.breaks, close.open_items


def _require_dates(
    project: Project, models: Sequence[Model], tables: dict[str, PeriodTable]
) -> None:
    """Refuse if it is unclear which date puts an entity's money in a period, or if none does."""
    problems = [
        project.problem(
            project.source_of(name),
            ("entities", name),
            f"{name} has several dates. Name the one that puts a row in a period, "
            f"with {' or '.join(f'`period: {date}`' for date in entity.dates)}",
        )
        for name, entity in project.entities.items()
        if entity.has_period and entity.dates[1:] and not tables[f"silver.{name}"].dating
        if entity.period is None
    ]
    if problems:
        raise ConfigError(problems)
    for model in models:
        if model.period and model.table in tables and not tables[model.table].dating:
            hint = suggest(model.period, tables[model.table].columns)
            raise UsageError(f"{model.name}: meta.period: no column {model.period!r}; {hint}")
    if not any(table.amounts for table in tables.values()):
        raise UsageError(
            "No entity has both money and a date, so a period has no figures. To count an "
            "entity's rows alone, name its date with `period` in the rules."
        )
