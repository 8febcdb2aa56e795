"""Finding expected deliveries that never came, from the ledger alone, without starting the job."""

from datetime import datetime

from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.cloud.intake.ledger_summary import LEDGER_SUMMARY, LedgerSummary, read_ledger_summary
from lakeweir.cloud.intake.pending import pending_paths
from lakeweir.core.ports import Store
from lakeweir.core.records import Record, digest, read_record, replace_record
from lakeweir.ingest.ledger import RETIRED, Renames, carry_over, read_holds
from lakeweir.project.load import Project
from lakeweir.reconcile.calendar import Calendar
from lakeweir.reconcile.layers import schedule_of
from lakeweir.reconcile.results import Result

_OVERDUE = "state/overdue.json"


class Overdue(Record):
    inputs: str
    """A digest of all that the results depend on, so that a sweep can skip unchanged work."""
    next_deadline: datetime | None
    results: tuple[Result, ...]


def read_overdue(lake: Store) -> Overdue | None:
    return read_record(lake, _OVERDUE, Overdue)


def refresh_overdue(project: Project, env: CloudEnvironment) -> None:
    lake, now, settings = env.lake, env.clock(), project.settings
    expected = {name: each.expected for name, each in project.entities.items() if each.expected}
    rules = {name: each.model_dump() for name, each in expected.items()}
    pending = pending_paths(lake) if rules else []
    news = rules and _news(lake, pending)
    renames = carry_over(project, lake) if rules and project.renames else Renames()
    inputs = digest(news, rules, renames.names, settings.timezone, settings.holidays)
    known = read_overdue(lake)
    is_past = known and known.next_deadline and known.next_deadline <= now
    if known and known.inputs == inputs and not is_past:
        return
    summary = read_ledger_summary(lake, pending) if rules else LedgerSummary()
    batch, calendar = summary.batch(now, renames, read_holds(lake)), Calendar.of(settings)
    schedules = [schedule_of(name, each, batch, calendar) for name, each in expected.items()]
    overdue = Overdue(
        inputs=inputs,
        next_deadline=min(filter(None, (s.next_deadline for s in schedules)), default=None),
        results=tuple(result for schedule in schedules for result in schedule.check()),
    )
    replace_record(lake, _OVERDUE, overdue)


def _news(lake: Store, pending: list[str]) -> list[str]:
    """Return paths and etags that change whenever a delivery is accepted, retired or back."""
    entries = (*map(lake.stat, (LEDGER_SUMMARY, *pending)), *lake.list(RETIRED))
    return sorted(f"{entry.path} {entry.etag}" for entry in entries if entry)
