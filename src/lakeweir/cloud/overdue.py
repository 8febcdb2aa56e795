"""Deliveries that never came. The ledger alone says so, and no job has to start."""

from datetime import datetime

from lakeweir.cloud.abstract import ABSTRACT, Abstract, read_abstract
from lakeweir.cloud.pending import pending_paths
from lakeweir.cloud.site import Site
from lakeweir.intake.carry_over import carry_over
from lakeweir.intake.decisions import RETIRED
from lakeweir.intake.held import read_holds
from lakeweir.intake.renames import Renames
from lakeweir.ports import Store
from lakeweir.project.load import Project
from lakeweir.reconcile.calendar import Calendar
from lakeweir.reconcile.expected import schedule_of
from lakeweir.reconcile.results import Result
from lakeweir.records import Record, digest, read_record, replace_record

_OVERDUE = "state/overdue.json"


class Overdue(Record):
    inputs: str
    """With the deadline, this spares most sweeps from reading the abstract."""
    next_deadline: datetime | None
    results: tuple[Result, ...]


def read_overdue(lake: Store) -> Overdue | None:
    return read_record(lake, _OVERDUE, Overdue)


def refresh_overdue(project: Project, site: Site) -> None:
    lake, now, settings = site.lake, site.clock(), project.settings
    expected = {name: each.expected for name, each in project.entities.items() if each.expected}
    rules = {name: each.model_dump() for name, each in expected.items()}
    pending = pending_paths(lake) if rules else []
    news = rules and _news(lake, pending)
    renames = carry_over(project, lake) if rules and project.renames else Renames()
    inputs = digest(news, rules, renames.names, settings.timezone, settings.holidays)
    known = read_overdue(lake)
    if (
        known
        and known.inputs == inputs
        and not (known.next_deadline and known.next_deadline <= now)
    ):
        return
    abstract = read_abstract(lake, pending) if rules else Abstract()
    batch, calendar = abstract.batch(now, renames, read_holds(lake)), Calendar.of(settings)
    schedules = [schedule_of(name, each, batch, calendar) for name, each in expected.items()]
    overdue = Overdue(
        inputs=inputs,
        next_deadline=min(filter(None, (s.next_deadline for s in schedules)), default=None),
        results=tuple(result for schedule in schedules for result in schedule.check()),
    )
    replace_record(lake, _OVERDUE, overdue)


def _news(lake: Store, pending: list[str]) -> list[str]:
    """Changes with every acceptance and retirement."""
    entries = (*map(lake.stat, (ABSTRACT, *pending)), *lake.list(RETIRED))
    return sorted(f"{entry.path} {entry.etag}" for entry in entries if entry)
