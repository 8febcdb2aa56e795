"""The `weir sql` and `weir export` commands, which query tables and write Gold as Parquet."""

from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from lakeweir.app.session import by_name, querying
from lakeweir.cli.app import command
from lakeweir.cli.options import ASKING
from lakeweir.cli.output import (
    count,
    figure,
    print_csv,
    print_json,
    print_table,
    say,
    say_truncated,
)
from lakeweir.cli.session import CloudSession, Session
from lakeweir.core.errors import UsageError

_ROWS_SHOWN = 1000


@command("sql")
def sql(
    session: Session,
    query: Annotated[str, typer.Argument(help="One SQL statement that only reads.")],
    as_csv: Annotated[bool, typer.Option("--csv", help="Print every row as CSV.")] = False,
    as_reported: Annotated[
        str | None,
        typer.Option(metavar="PERIOD", help="Query a close, such as 2026-01 or 2026-01-v1."),
    ] = None,
) -> None:
    """Run a read-only SQL query on the warehouse."""
    if as_csv and session.as_json:
        raise UsageError("Choose --csv or --json, not both.")
    with querying(session, query, as_reported) as warehouse:
        columns, rows = warehouse.browse(query)
        if session.as_json:
            print_json(by_name(columns, rows))
        elif as_csv:
            print_csv(columns, rows)
        else:
            print_table(columns, islice(rows, _ROWS_SHOWN))
            if next(rows, None) is not None:
                say_truncated(_ROWS_SHOWN, "--csv and --json give all.")


@command("export", takes=ASKING)
def export(
    session: Session,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write.  [default: export/]")
    ] = None,
    silver: Annotated[bool, typer.Option("--silver", help="Export Silver's tables too.")] = False,
    as_reported: Annotated[
        str | None,
        typer.Option(metavar="PERIOD", help="Write a close's evidence pack, for an auditor."),
    ] = None,
) -> None:
    """Write Gold as Parquet, with the totals that a BI model must reproduce."""
    from lakeweir.outputs.evidence import require_exportable

    if as_reported is not None:
        _export_close(session, as_reported, out, silver=silver)
        return
    folder = out or session.export_folder
    require_exportable(folder, session.layout)
    if session.dry_run:
        is_ready = isinstance(session, CloudSession) and session.runner.has_current_export()
        download = f"download the export of {session.env}"
        session.print_not_started(
            download if is_ready else session.describe_run("write the export")
        )
        return
    exported = session.runner.export(folder, silver=silver)
    if session.as_json:
        print_json(exported.model_dump() | {"folder": str(folder)})
        return
    print_table(["File", "Rows"], ((table.file, figure(table.rows)) for table in exported.tables))
    say(f"\nWrote {count(len(exported.tables), 'table')} and reconciliation.json to {folder}.")
    if exported.open_problems:
        problems = count(len(exported.open_problems), "open problem")
        say(session.advice(f"These figures come with {problems}; see `weir status`."), "yellow")


def _export_close(session: Session, period: str, out: Path | None, *, silver: bool) -> None:
    from lakeweir.app.session import export_close
    from lakeweir.outputs.evidence import SUMS
    from lakeweir.periods import find_close

    close = find_close(session.lake, period)
    folder = out or session.export_folder / close.name
    outcome = export_close(session, close, folder, silver=silver, dry_run=session.dry_run)
    if outcome == "tried":
        session.print_not_started(f"write the evidence pack of {close.name} to {folder}")
    elif session.as_json:
        which = close.model_dump(include={"period", "version", "open_items"})
        print_json({"outcome": outcome, "folder": str(folder), **which})
    else:
        written = f"Wrote the evidence pack of {close.name} to {folder}."
        intact = f"{folder} has the evidence pack of {close.name} already, and it is intact."
        say(written if outcome == "written" else intact)
        say(f"In that folder, `sha256sum -c {SUMS}` checks every file.")
        say("Nothing in it is masked, so it may hold personal data. Share it with care.", "yellow")
        if close.open_items:
            say(f"It was closed with {count(len(close.open_items), 'open item')}.", "yellow")
