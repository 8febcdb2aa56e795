"""The `weir powerbi` command, which writes Power BI projects from `powerbi.yml`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lakeweir.cli.app import command
from lakeweir.cli.options import ASKING
from lakeweir.cli.output import count, note, print_json, print_table, say
from lakeweir.cli.session import CloudSession, Session
from lakeweir.core.errors import NothingBuiltError, UsageError

if TYPE_CHECKING:
    from lakeweir.outputs.powerbi import Connection, Generated, Plan

_NAMED = 5


@command("powerbi", takes=ASKING)
def powerbi(
    session: Session,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write.  [default: powerbi/]")
    ] = None,
) -> None:
    """Write the Power BI projects that powerbi.yml declares, over Gold's summary tables."""
    from lakeweir.outputs.evidence import require_writable
    from lakeweir.outputs.powerbi import plan

    default = session.layout.powerbi_projects
    folder = out or (default if session.is_local else default / session.env)
    require_writable(folder, session.layout)
    if folder.is_file():
        raise UsageError(f"{folder} is a file. Name a folder for the projects.")
    if session.dry_run and not session.is_local:
        would = f"read the columns of {session.env}, which wakes its billed warehouse"
        session.print_not_started(would)
        return
    projects = _generate(session)
    planned = plan(folder, {path: data for each in projects for path, data in each.files.items()})
    if not session.dry_run:
        if planned.edited and not session.yes:
            _ask(planned)
        planned.carry_out()
    if session.as_json:
        print_json(_document(projects, planned) | {"written": not session.dry_run})
    else:
        _print(session, projects, planned)


def _generate(session: Session) -> list[Generated]:
    from lakeweir.outputs.powerbi import generate, read_gold
    from lakeweir.pipeline.state import read_current_state
    from lakeweir.project.powerbi import load_declaration
    from lakeweir.transform.catalog import assemble, require_sound
    from lakeweir.transform.check import inherit

    project, current_state = session.loaded, read_current_state(session.lake)
    if current_state.build_id is None:
        raise NothingBuiltError
    declaration = load_declaration(session.layout, current_state.models)
    require_sound(known := inherit(project, session.lake))
    session.note_if_behind()
    with session.reader() as warehouse:
        described = assemble(known, warehouse.tables())
        gold = read_gold(current_state.models, project.entities, described, warehouse)
    name = project.settings.name
    projects = generate(name, declaration, gold, described.glossary, _connection(session))
    if not declaration.reports:
        note(
            "powerbi.yml declares no report, so this one has every summary by day, and adds up all "
            "of their amounts. Declare one for balances, ratios and dimensions."
        )
    return projects


def _connection(session: Session) -> Connection:
    from lakeweir.guard.generation import require_job
    from lakeweir.outputs.powerbi import Connection

    if not isinstance(session, CloudSession):
        return Connection()
    generation, settings = require_job(session.lake, session.env), session.environment.settings
    lake = str(settings.storage).replace(".blob.", ".dfs.", 1)
    return Connection(
        export=f"{lake}/export" if settings.export else None,
        host=generation.workspace_url.rpartition("//")[2].rstrip("/"),
        http_path=f"/sql/1.0/warehouses/{generation.warehouse_id}",
        catalog=generation.catalog,
    )


def _ask(planned: Plan) -> None:
    warning = (
        f"This would lose changes that were made in {planned.folder}: {_some(planned.edited)}."
    )
    if not sys.stdin.isatty():
        raise UsageError(f"{warning} Pass --yes to lose them, or --out for another folder.")
    if not typer.confirm(f"{warning} Go ahead?", err=True):
        raise UsageError("Nothing was written.")


def _document(projects: list[Generated], planned: Plan) -> dict[str, object]:
    return {
        "folder": str(planned.folder),
        "projects": [
            {"file": f"{p.name}.pbip", "pages": p.pages, "measures": p.measures, "notes": p.notes}
            for p in projects
        ],
        "changed": sorted(planned.changed),
        "removed": planned.stale,
        "edited": planned.edited,
        "foreign": planned.foreign,
    }


def _print(session: Session, projects: list[Generated], planned: Plan) -> None:
    rows = ((f"{each.name}.pbip", len(each.pages), each.measures) for each in projects)
    print_table(["Project", "Pages", "Measures"], rows)
    say()
    for each in projects:
        for text in each.notes:
            say(f"{each.name}: {text}", "yellow")
    if planned.foreign:
        say(
            f"Not generated, and neither changed nor validated: {_some(planned.foreign)}.", "yellow"
        )
    wrote, removed = ("Would write", "remove") if session.dry_run else ("Wrote", "removed")
    stale = f", and {removed} {len(planned.stale)}" if planned.stale else ""
    if planned.changed or planned.stale:
        say(f"{wrote} {count(len(planned.changed), 'file')} in {planned.folder}{stale}.")
    else:
        say(f"{planned.folder} is up to date.")
    if session.dry_run and planned.edited:
        say(f"That would lose changes to {_some(planned.edited)}.", "yellow")
    if not session.dry_run and session.is_local:
        say(f"In Power BI Desktop, set the parameter ExportFolder to {session.export_folder}.")
        say("Run `weir export` before each refresh.")


def _some(paths: tuple[str, ...]) -> str:
    more = f" and {len(paths) - _NAMED} more" if len(paths) > _NAMED else ""
    return ", ".join(paths[:_NAMED]) + more
