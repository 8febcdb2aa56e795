"""The `weir report` command, which writes the figures and their verdict as one HTML file."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lakeweir.cli.app import command
from lakeweir.cli.output import count, print_json, say
from lakeweir.cli.session import CloudSession, Session
from lakeweir.core.errors import UsageError

if TYPE_CHECKING:
    from lakeweir.outputs.report import NoSpend, Spend
    from lakeweir.pipeline.health import Health


@command("report")
def report(
    session: Session,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The file to write.  [default: report.html]")
    ] = None,
    as_reported: Annotated[
        str | None,
        typer.Option(metavar="PERIOD", help="Show a close instead, such as 2026-01 or 2026-01-v1."),
    ] = None,
) -> None:
    """Write one HTML file that says whether the figures can be trusted, and shows them."""
    if as_reported is not None:
        _report_close(session, as_reported, out)
        return
    health = session.health()
    file = write_report(session, health, out)
    size, problems = file.stat().st_size, len(health.problems)
    if session.as_json:
        print_json(
            {"file": str(file), "bytes": size, "problems": problems, "is_behind": health.is_behind}
        )
        return
    say(f"Wrote {file} ({size / 1e6:.1f} MB). It opens in any browser, offline.")
    if problems:
        say(f"It begins with {count(problems, 'open problem')}.", "yellow")
    if health.is_behind:
        say(
            session.advice("Its figures are behind: something is waiting for `weir run`."), "yellow"
        )


def write_report(session: Session, health: Health, out: Path | None = None) -> Path:
    from lakeweir.outputs.report import gather, render, require_a_run

    file = _file_for(session, out)
    require_a_run(health)
    project, spend = session.loaded, read_spend(session)
    with session.reader() as warehouse:
        figures = gather(project, session.lake, warehouse, health, spend)
    _write(file, render(figures))
    return file


def _report_close(session: Session, name: str, out: Path | None) -> None:
    from lakeweir.outputs.report import render_close
    from lakeweir.periods import find_close

    close = find_close(session.lake, name)
    file = _file_for(session, out, close.name)
    _write(file, render_close(close))
    if session.as_json:
        size = file.stat().st_size
        print_json(
            {"file": str(file), "bytes": size, "period": close.period, "version": close.version}
        )
        return
    say(f"Wrote {file}, with {close.name} as it was reported. It opens in any browser, offline.")
    if close.open_items:
        say(f"It was closed with {count(len(close.open_items), 'open item')}.", "yellow")


def _file_for(session: Session, out: Path | None, *about: str) -> Path:
    from lakeweir.outputs.evidence import require_writable

    name = "-".join(["report", *[session.env] * (not session.is_local), *about]) + ".html"
    file = out or session.layout.root / name
    require_writable(file, session.layout)
    if file.is_dir():
        raise UsageError(f"{file} is a folder. Name a file to write, such as {file / name}.")
    if file.exists() and file.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{file} exists, and is not a report. Name a file that ends in .html.")
    return file


def _write(file: Path, page: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(page.encode(errors="replace"))


def read_spend(session: Session) -> Spend | NoSpend:
    from lakeweir.guard import spend_report as spend
    from lakeweir.guard.estimate import USAGE
    from lakeweir.guard.rule import Facts
    from lakeweir.guard.storage import InLake

    if not (budget := session.settings.budget_of(session.env)):
        return spend.NO_BUDGET
    if not isinstance(session, CloudSession):
        return spend.simulated_spend(budget)
    environment = session.environment
    if environment.lake.stat(USAGE) is None:
        return spend.NEVER_TICKED
    return spend.spend_of(
        Facts.read(InLake(environment.lake), environment.require_policy(), environment.clock())
    )
