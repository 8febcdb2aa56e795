"""Reads a project's open breaks whole, for the commands that work through them."""

from lakeweir.app.session.local import LocalSession
from lakeweir.core.errors import UsageError, suggest
from lakeweir.reconcile.matching import (
    Break,
    open_breaks,
    unchecked,
    with_decisions,
    with_lines,
    with_notes,
)


def read_breaks(session: LocalSession, check: str | None = None) -> list[Break]:
    """Return the open breaks of one check or of all, with their lines and pending decisions."""
    project, health = session.loaded, session.health()
    if check and check not in project.business_checks:
        raise UsageError(f"No business check {check!r}; {suggest(check, project.business_checks)}")
    for name, why in unchecked(health.ladder, [check] if check else []).items():
        session.note(f"{name} was not checked, so its breaks are not known: {why}")
    with session.reader() as warehouse:
        found = open_breaks(warehouse, {"check_name": check})
        found = with_lines(found, project, session.lake, warehouse, health.current_state.models)
    found = with_notes(found, session.lake, project.business_checks)
    return with_decisions(found, session.lake, project.business_checks)
