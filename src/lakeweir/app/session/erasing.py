"""`weir erase` and `weir delivery purge`: survey, record, run, and say what is out of reach."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from lakeweir.app.session import copies, running
from lakeweir.app.session.backups import pass_on_erasures
from lakeweir.app.session.local import LocalSession
from lakeweir.app.session.reported import export_close
from lakeweir.core.errors import UsageError
from lakeweir.core.remnants import IN_AZURE
from lakeweir.erasure import Request, Screened, Survey, survey
from lakeweir.ingest.ledger import DeliveryDecision, Ledger
from lakeweir.periods import Close
from lakeweir.pipeline.backup import read_backups
from lakeweir.pipeline.health import Health
from lakeweir.pipeline.totals import totals_of
from lakeweir.project.catalog import load_catalog
from lakeweir.transform.check import inherit


@dataclass(frozen=True)
class Done:
    is_finished: bool
    moved: list[str]
    """The totals that are not as they were. An erasure should leave none."""
    backups_told: frozenset[str]


def survey_of(session: LocalSession, entity: str, conditions: list[str]) -> Survey:
    project = session.loaded
    request = Request.parse(project, entity, conditions)
    catalog = load_catalog(project.layout, project.entities)
    if not any(map(catalog.personal_columns, project.entities)):
        raise UsageError(
            "The catalog marks no column as personal, so nothing would be erased. Give each such "
            "column `personal: direct`, `pseudonym` or `sensitive` in catalog/."
        )
    known = inherit(project, session.lake)
    with session.reader() as warehouse:
        return survey(request, project, known, session.lake, warehouse)


def local_copies(session: LocalSession) -> list[Path]:
    lake, env = (session.lake, None) if session.is_local else (None, session.env)
    return copies.copies_in(session.layout, lake, session.export_folder, env)


def carry_out(session: LocalSession, record: Callable[[], object], *, same_totals: bool) -> Done:
    """Record the decision, have a run apply it, and write again the exports that it deleted."""
    before, folder = session.health(), session.export_folder
    exported = copies.last_export(session.layout, session.lake) if session.is_local else None
    packs = {pack.name: any(pack.glob("tables/silver.*")) for pack in copies.packs_in(folder)}
    session.runner.require_may_run()
    record()
    told = frozenset(each.place for each in pass_on_erasures(session) if each.is_told)
    health = running.run(session, pull=False, full_refresh=False, as_of=None).health
    if not session.is_local:  # The job cannot reach this machine.
        copies.delete(local_copies(session))
    is_finished = not Screened.read(session.lake).has_leftovers
    is_comparable = same_totals and not before.is_behind
    moved = list(_moved(before, health)) if is_comparable else []
    if is_finished and exported:
        has_silver = any(table.startswith("silver.") for table in exported[1].files)
        session.runner.export(exported[0], silver=has_silver)
    for close in Close.read_all(session.lake) if is_finished else ():
        if close.name in packs:
            export_close(
                session, close, folder / close.name, silver=packs[close.name], dry_run=False
            )
    return Done(is_finished, moved, told)


def _moved(before: Health, after: Health) -> Iterator[str]:
    was, now = (totals_of(each.ladder) for each in (before, after))
    for name, total in was.items():
        # Time passes between the two, and so more may be due.
        if now.get(name) != total and not name.startswith("business") and ".expected" not in name:
            yield f"{name} was {total:,f}, and is now {now.get(name, 0):,}"


def out_of_reach(
    session: LocalSession, entities: set[str] | None, done: Done | None
) -> Iterator[str]:
    """Say where values may outlast an erasure of these entities, or a purge, and for how long."""
    lake, backups = session.lake, read_backups(session.lake)
    for place in sorted(backups.destinations) if backups else ():
        restore = "A restore from it erases them again."
        if done and place not in done.backups_told:
            restore = "It was not reached, so run any restore from it inside this project."
        yield f"The backup in {place} has the values until the next `weir backup` to it. {restore}"
    for each in Ledger(lake).open_deliveries() if entities else ():
        if (attempt := each.attempt).entity in (entities or ()) or attempt.entity is None:
            yield (
                f"{attempt.delivery} is {attempt.status} in landing, and was not searched. "
                "It is erased if it loads, or `weir delivery purge` destroys it."
            )
    for decision in DeliveryDecision.read_all(lake) if entities else ():
        is_alike = decision.entity is None or decision.entity in (entities or ())
        if is_alike and decision.kept_in and any(lake.list(decision.kept_in)):
            yield (
                f"{decision.subject} was refused, and was not searched. "
                "`weir delivery purge` destroys it."
            )
    last = copies.last_export(session.layout, lake) if session.is_local else None
    if last and not last[0].is_relative_to(session.layout.root):
        yield f"Earlier exports to {last[0]}, except the files that the last one wrote."
    yield from () if session.is_local else IN_AZURE
    yield (
        "Other backups, and files that people have saved or been sent: reports, workbooks, "
        "evidence packs outside export/, Power BI's imported data, dbt seeds, and the senders' "
        "own copies. They last until someone deletes them."
    )
