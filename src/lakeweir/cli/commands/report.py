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
) -> None:
    """Write one HTML file that says whether the figures can be trusted, and shows them."""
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

    name = "report.html" if session.is_local else f"report-{session.env}.html"
    file = out or session.layout.root / name
    if file.is_dir():
        raise UsageError(f"{file} is a folder. Name a file to write, such as {file / name}.")
    if file.exists() and file.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{file} exists, and is not a report. Name a file that ends in .html.")
    require_a_run(health)
    project, spend = session.loaded, read_spend(session)
    with session.reader() as warehouse:
        figures = gather(project, session.lake, warehouse, health, spend)
    page = render(figures)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(page.encode(errors="replace"))
    return file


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
