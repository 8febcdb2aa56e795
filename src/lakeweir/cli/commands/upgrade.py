"""The `weir upgrade` command, which updates a project's shipped files to the installed release."""

from __future__ import annotations

import tempfile
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING

from lakeweir.cli.app import command
from lakeweir.cli.commands.projects import WORKFLOW_ADVICE, refresh_schemas
from lakeweir.cli.options import DRY_RUN, Workflows
from lakeweir.cli.output import count, print_json, print_table, say
from lakeweir.cli.session import Session
from lakeweir.core.errors import UsageError

if TYPE_CHECKING:
    from lakeweir.project.upgrade import Change, Upgrade

_WHY = {
    "merged": "with your edits",
    "kept": "The release has dropped it, but you have edited it. Delete it unless you need it.",
    "skipped": "You have deleted it, or its folder.",
}
_TO_FINISH = (
    "the changes, with .weir-release.json. "
    "Then `weir run`, and `weir deploy --env NAME` for each environment."
)


@command("upgrade", takes=DRY_RUN, is_local=True)
def upgrade(session: Session, workflows: Workflows = False) -> int:
    """Update infra/, runbooks/ and the generated models to the installed release.

    It keeps your edits, and exits with status 2 while a conflict is unresolved.
    """
    from lakeweir.project.upgrade import apply_upgrade, plan_upgrade, stops_in

    plan, dry_run = plan_upgrade(session.layout, workflows=workflows), session.dry_run
    generated = _refresh(session, dry_run=dry_run)
    is_due = bool(plan.writes or plan.conflicts or generated or stops_in(session.layout))
    if not dry_run:
        apply_upgrade(session.layout, plan)
    if session.as_json:
        files = [
            {"path": each.path, "action": each.action, "conflicts": _conflicts(each)}
            for each in plan.changes
        ]
        versions = {"from": plan.base.version, "to": plan.target.version}
        done = {"ok": not plan.conflicts, "dry_run": dry_run, **versions}
        print_json({**done, "files": files, "generated": generated})
    else:
        _print(plan, generated)
        say(_outcome(plan, is_due=is_due, dry_run=dry_run), "yellow" if plan.conflicts else "green")
        if workflows and not dry_run:
            say(WORKFLOW_ADVICE)
    return UsageError.exit_status if plan.conflicts and not dry_run else 0


def _refresh(session: Session, *, dry_run: bool) -> list[str]:
    from lakeweir.transform.check import copy_sources
    from lakeweir.transform.dbt import refresh_generated

    with tempfile.TemporaryDirectory() as scratch:
        dbt = Path(scratch, "dbt") if dry_run else session.layout.dbt
        if not dry_run:
            refresh_schemas(session.layout)
        elif session.layout.dbt.is_dir():
            copy_sources(session.layout.dbt, dbt)
        return [f"dbt/{path}" for path in refresh_generated(session.loaded, dbt)]


def _conflicts(change: Change) -> list[dict[str, object]]:
    from lakeweir.project.upgrade import conflicts_in

    readable = (change.after or "").encode("utf-8", "replace").decode()
    return [{"line": line, "text": text} for line, text in conflicts_in(readable)]


def _print(plan: Upgrade, generated: list[str]) -> None:
    rows = [(str(each.action), each.path, _WHY.get(each.action, "")) for each in plan.changes]
    if generated:
        rows.append(("refreshed", f"{count(len(generated), 'generated file')} in dbt/", ""))
    if rows:
        print_table(("", "", ""), rows)
        say()
    for change in plan.conflicts:
        for conflict in _conflicts(change):
            say(f"{change.path}:{conflict['line']}", bold=True)
            say(indent(str(conflict["text"]), "  "))


def _outcome(plan: Upgrade, *, is_due: bool, dry_run: bool) -> str:
    version, conflicts = plan.target.version, count(len(plan.conflicts), "file")
    if not is_due:
        return f"The project is up to date with Lakeweir {version}."
    if dry_run:
        left = f", with conflicts in {conflicts}" if plan.conflicts else ""
        return f"Nothing was changed. `weir upgrade` would upgrade to Lakeweir {version}{left}."
    if plan.conflicts:
        return (
            f"There are conflicts in {conflicts}. In each, keep the lines that you want and delete "
            "the three marker lines. Then run `weir upgrade` again.\n"
            "Your files as they were are in .weir/before-upgrade/.\n"
            f"After that, commit {_TO_FINISH}"
        )
    return f"Upgraded to Lakeweir {version}. Commit {_TO_FINISH}"
