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
) -> None:
    """Run a read-only SQL query on the warehouse."""
    if as_csv and session.as_json:
        raise UsageError("Choose --csv or --json, not both.")
    with querying(session) as warehouse:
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
) -> None:
    """Write Gold as Parquet, with the totals that a BI model must reproduce."""
    folder = out or session.export_folder
    if folder.is_file():
        raise UsageError(f"{folder} is a file. Name a folder to export to.")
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
