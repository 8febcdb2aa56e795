"""Reads and masks every figure of the report, so that rendering only has to lay them out."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from lakeweir.core.errors import ConfigError, NothingBuiltError, UsageError
from lakeweir.core.ports import Store, Warehouse
from lakeweir.generate.answers import has_planted_faults
from lakeweir.outputs.report.accounting import Accounting, accounting_of
from lakeweir.outputs.report.bounded import Bounded, first
from lakeweir.outputs.report.breaks import Aged, Bridge, Bridges, ages_of, worst_first
from lakeweir.outputs.report.catalog import Catalog, catalog_of, without_undeclared
from lakeweir.outputs.report.daily import Summary, summaries_of
from lakeweir.outputs.report.deliveries import Arrivals, Deliveries, deliveries_of
from lakeweir.outputs.report.grid import Calendar
from lakeweir.outputs.report.ladder import LadderByDay
from lakeweir.outputs.report.mask import Mask
from lakeweir.outputs.report.masked_health import masked_health
from lakeweir.outputs.report.quarantine import Reason, quarantine_counts, reasons_of
from lakeweir.outputs.report.spend import NoSpend, Spend
from lakeweir.outputs.report.verdict import Answer, answer_of
from lakeweir.pipeline.health import Health
from lakeweir.project.load import Project
from lakeweir.reconcile.explain import Explanation, explain_checks
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.matching import groups_of
from lakeweir.reconcile.queries import Queries
from lakeweir.reconcile.results import Rung, Verdict
from lakeweir.transform.catalog import Described, assemble
from lakeweir.transform.check import inherit

_MOST_BRIDGES, _ITEMS_OF_A_CAUSE = 60, 5


@dataclass(frozen=True)
class Report:
    project: str
    environment: str
    as_of: datetime
    checked_at: datetime
    run_id: str
    is_synthetic: bool
    has_planted_faults: bool
    answer: Answer
    look_first_at: Rung | None
    ladder: Calendar
    accounting: Accounting
    ages: tuple[Aged, ...]
    bridges: Bounded[Bridge]
    unchecked_business: tuple[str, ...]
    deliveries: Deliveries
    quarantine: tuple[Reason, ...]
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
    splits = tuple(
        explain_checks(
            project, lake, warehouse, state.models, checked, day=None, limit=_ITEMS_OF_A_CAUSE
        )
    )
    explanation = Explanation(splits=splits, first_failing_rung=health.first_failing_rung)
    found = Bridges(project.business_checks, groups, queries, mask).of(splits)
    bridges = sorted(found, key=worst_first)
    return Report(
        project=project.settings.name,
        environment=health.environment,
        as_of=arrivals.as_of.astimezone(zone),
        checked_at=checked_at.astimezone(zone),
        run_id=run_id,
        is_synthetic=any(each.manifest.fingerprint for each in arrivals.batch.deliveries),
        has_planted_faults=has_planted_faults(project.layout.answer_key),
        answer=answer_of(masked, [bridge.name for bridge in bridges]),
        look_first_at=explanation.look_first_at,
        ladder=LadderByDay(arrivals, gold, quarantined, groups).calendar(),
        accounting=accounting_of(masked.ladder),
        ages=ages_of(queries),
        bridges=first(_MOST_BRIDGES, bridges),
        unchecked_business=tuple(name for name in project.business_checks if name not in groups),
        deliveries=deliveries_of(arrivals),
        quarantine=reasons_of(quarantined, gold, mask),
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
