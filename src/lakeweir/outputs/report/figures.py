"""Reads and masks every figure of the report, so that rendering only has to lay them out."""

from dataclasses import dataclass
from datetime import date, datetime
from zoneinfo import ZoneInfo

from lakeweir.core.chain import chain_head
from lakeweir.core.errors import ConfigError, NothingBuiltError, UsageError
from lakeweir.core.ports import Store, Warehouse
from lakeweir.generate.answers import has_planted_faults
from lakeweir.outputs.report.accounting import Accounting, accounting_of
from lakeweir.outputs.report.ages import Aged, ages_of
from lakeweir.outputs.report.bounded import Bounded, first
from lakeweir.outputs.report.breaks import BreakTable, OpenBreak
from lakeweir.outputs.report.bridges import Bridge, Bridges
from lakeweir.outputs.report.catalog import Catalog, catalog_of, without_undeclared
from lakeweir.outputs.report.daily import Summary, summaries_of
from lakeweir.outputs.report.deliveries import Arrivals, Deliveries, deliveries_of
from lakeweir.outputs.report.first_screen.concerns import Concerns, concerns_of
from lakeweir.outputs.report.first_screen.left_out import left_out_of
from lakeweir.outputs.report.first_screen.owners import Owners
from lakeweir.outputs.report.first_screen.verdict import Answer, answer_of
from lakeweir.outputs.report.grid import Calendar
from lakeweir.outputs.report.ladder import LadderByDay
from lakeweir.outputs.report.mask import Mask
from lakeweir.outputs.report.masked_health import masked_health
from lakeweir.outputs.report.periods import ClosedPeriods, ShownPeriod
from lakeweir.outputs.report.quarantine import Quarantine, quarantine_counts, quarantine_of
from lakeweir.outputs.report.spend import NoSpend, Spend
from lakeweir.pipeline.health import Health
from lakeweir.project.load import Project
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.matching import groups_of
from lakeweir.reconcile.queries import Queries
from lakeweir.reconcile.results import Rung, Verdict
from lakeweir.transform.catalog import Described, assemble
from lakeweir.transform.check import inherit

_MOST_BRIDGES = 60


@dataclass(frozen=True)
class Report:
    project: str
    environment: str
    as_of: datetime
    checked_at: datetime
    run_id: str
    chain_head: str | None
    is_synthetic: bool
    has_planted_faults: bool
    answer: Answer
    period: tuple[date, date] | None
    concerns: Concerns
    closed: Bounded[ShownPeriod]
    breaks: Bounded[OpenBreak]
    ladder: Calendar
    accounting: Accounting
    ages: tuple[Aged, ...]
    bridges: Bounded[Bridge]
    unchecked_business: tuple[str, ...]
    deliveries: Deliveries
    quarantine: Quarantine
    summaries: Bounded[Summary]
    spend: Spend | NoSpend
    catalog: Catalog


def require_a_run(health: Health) -> tuple[str, datetime]:
    state = health.current_state
    if state.run_id is None or state.checked_at is None:
        raise NothingBuiltError
    return state.run_id, state.checked_at


def gather(
    project: Project, lake: Store, warehouse: Warehouse, health: Health, spend: Spend | NoSpend
) -> Report:
    run_id, checked_at = require_a_run(health)
    state, zone = health.current_state, ZoneInfo(project.settings.timezone)
    described, catalog_problems = _described(project, lake, warehouse)
    mask, queries = Mask.of(described), Queries(warehouse, __package__)
    masked = masked_health(health, project, mask)
    gold = Gold({model.table: model for model in state.models}, project.entities, queries)
    arrivals = Arrivals(project, lake, health, state.as_of or checked_at)
    quarantined = quarantine_counts(gold)

    checked = [
        result
        for result in health.ladder
        if result.rung == Rung.BUSINESS
        and result.status != Verdict.NOT_CHECKED
        and result.check_name in project.business_checks
        and f"business.{result.check_name}" in queries.tables
    ]
    names = sorted({result.check_name for result in checked})
    groups = {name: groups_of(name, queries)[0] for name in names}
    owners, bridges = Owners(described), Bridges(project.business_checks, groups, mask)
    breaks = BreakTable(project, gold, bridges, mask, owners).read(lake, groups)
    worst_first, by_day = bridges.worst_first(), LadderByDay(arrivals, gold, quarantined, groups)
    quarantine = quarantine_of(quarantined, gold, mask, owners)
    left_out = left_out_of(health.ladder, quarantine.rows, breaks.shown)
    return Report(
        project=project.settings.name,
        environment=health.environment,
        as_of=arrivals.as_of.astimezone(zone),
        checked_at=checked_at.astimezone(zone),
        run_id=run_id,
        chain_head=chain_head(lake),
        is_synthetic=any(each.manifest.fingerprint for each in arrivals.batch.deliveries),
        has_planted_faults=has_planted_faults(project.layout.answer_key),
        answer=answer_of(masked, names),
        period=by_day.period(),
        concerns=concerns_of(masked, worst_first, breaks.shown, left_out, owners),
        closed=ClosedPeriods(lake, warehouse, gold.models, mask).read(state.restated),
        breaks=breaks,
        ladder=by_day.calendar(),
        accounting=accounting_of(masked.ladder),
        ages=ages_of(queries),
        bridges=first(_MOST_BRIDGES, worst_first),
        unchecked_business=tuple(name for name in project.business_checks if name not in groups),
        deliveries=deliveries_of(arrivals),
        quarantine=quarantine,
        summaries=summaries_of(gold, health.ladder, {step.step for step in state.unbuilt}),
        spend=spend,
        catalog=catalog_of(described, catalog_problems),
    )


def _described(
    project: Project, lake: Store, warehouse: Warehouse
) -> tuple[Described, tuple[str, ...]]:
    """Return the catalog and its errors. With errors it is empty, so every value is masked."""
    try:
        if (known := inherit(project, lake)).catalog.problems:
            raise ConfigError(known.catalog.problems)
        return without_undeclared(assemble(known, warehouse.tables()), project.entities), ()
    except UsageError as error:
        return Described(), tuple(str(error).splitlines()[:10])
