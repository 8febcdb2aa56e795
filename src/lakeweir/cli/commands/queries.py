"""`weir sql` and `weir export`."""

from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from lakeweir.app.session.querying import by_name, querying
from lakeweir.cli.app import command
from lakeweir.cli.decisions import print_dry_run
from lakeweir.cli.options import DryRun, Yes
from lakeweir.cli.output import count, figure, print_csv, print_json, print_table, say
from lakeweir.cli.session import Session
from lakeweir.core.errors import UsageError

_ROWS_SHOWN = 1000


@command("sql")
def sql(
    session: Session,
    query: str,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
) -> None:
    """Run a read-only query."""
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
                say(f"Only the first {_ROWS_SHOWN:,} rows; --csv and --json give all.", "yellow")


@command("export")
def export(
    session: Session,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="[default: export/]")] = None,
    silver: Annotated[bool, typer.Option("--silver", help="Export Silver's tables too.")] = False,
    yes: Yes = False,
    dry_run: DryRun = False,
) -> None:
    """Write Gold as Parquet, with the totals that a BI model must reproduce."""
    folder = out or session.export_folder
    if folder.is_file():
        raise UsageError(f"{folder} is a file. Name a folder to export to.")
    if dry_run:
        print_dry_run(session, session.describe_export())
        return
    exported = session.export(folder, silver=silver, yes=yes)
    if session.as_json:
        print_json(exported.model_dump() | {"folder": str(folder)})
        return
    print_table(["File", "Rows"], ((table.file, figure(table.rows)) for table in exported.tables))
    say(f"\nWrote {count(len(exported.tables), 'table')} and reconciliation.json to {folder}.")
    if exported.open_problems:
        problems = count(len(exported.open_problems), "open problem")
        say(session.advice(f"These figures come with {problems}; see `weir status`."), "yellow")
