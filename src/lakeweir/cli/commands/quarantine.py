"""The `weir quarantine` commands, which list quarantined rows and retire them."""

from typing import Annotated

import typer

from lakeweir.cli.app import command, subcommands
from lakeweir.cli.options import DECIDING, Limit, Reason
from lakeweir.cli.output import count, print_json, print_table, say, say_truncated
from lakeweir.cli.session import Session
from lakeweir.core.errors import UsageError, suggest
from lakeweir.core.ports import Row

group = subcommands("quarantine", "Inspect quarantined rows, and resolve them.")
Cause = Annotated[
    str | None, typer.Option(help="Take only rows with this cause, such as BAD_VALUE.")
]
Delivery = Annotated[str | None, typer.Option(metavar="ID", help="Take only this delivery's rows.")]
File = Annotated[str | None, typer.Option(help="Take only this file's rows.")]
SourceRow = Annotated[
    int | None, typer.Option(help="Take only the row with this number in its file.")
]


@command("list", group)
def list_rows(
    session: Session,
    entity: Annotated[str | None, typer.Argument(help="List only this entity.")] = None,
    cause: Cause = None,
    delivery: Delivery = None,
    file: File = None,
    row: SourceRow = None,
    limit: Limit = None,
) -> None:
    """List quarantined rows, each with its reason and where it came from."""
    if session.as_json:
        print_json(_select(session, entity, cause, (delivery, file, row), limit))
        return
    limit = limit or 50
    rows = _select(session, entity, cause, (delivery, file, row), limit + 1)
    _print_rows(rows[:limit])
    if len(rows) > limit:
        say_truncated(limit, "Raise --limit, or query silver.quarantine.")


@command("resolve", group, takes=DECIDING)
def resolve(
    session: Session,
    entity: Annotated[str, typer.Argument(help="The entity whose rows to retire.")],
    reason: Reason,
    cause: Cause = None,
    delivery: Delivery = None,
    file: File = None,
    row: SourceRow = None,
    every: Annotated[bool, typer.Option("--all", help="Retire every row that matches.")] = False,
) -> None:
    """Retire quarantined rows. Bronze keeps them.

    To settle a conflict, resolve the wrong row: the other one is then loaded.
    """
    from lakeweir.core.decisions import record_all
    from lakeweir.ingest.ledger import DeliveryDecision
    from lakeweir.pipeline.quarantine import resolutions, unresolved

    signature = session.signature(reason)
    matching = _select(session, entity, cause, (delivery, file, row), None)
    if not matching:
        raise UsageError("No quarantined row matches. `weir quarantine list` shows them.")
    if not (rows := unresolved(matching, DeliveryDecision.read_in_force(session.lake))):
        raise UsageError("That has been resolved already. `weir run` applies it.")
    if len(rows) > 1 and not every:
        raise UsageError(
            f"{len(rows):,} rows match. Pick one with --delivery, --file and --row, or pass --all."
        )
    decisions = resolutions(rows, signature)
    if not session.as_json:
        _print_rows(rows[:20])
        say()
    what = f"retire {count(len(rows), 'row')}"
    document = {"rows": len(rows), "decisions": decisions}
    session.decide(what, lambda: record_all(session.lake, decisions), document)


def _select(
    session: Session,
    entity: str | None,
    cause: str | None,
    place: tuple[str | None, str | None, int | None],
    limit: int | None,
) -> list[Row]:
    from lakeweir.pipeline.quarantine import REASONS, Selection, quarantined_rows

    if entity:
        session.loaded.entity(entity)
    if cause and cause.upper() not in REASONS:
        raise UsageError(f"No quarantine reason {cause!r}; {suggest(cause, REASONS)}")
    with session.reader() as warehouse:
        return quarantined_rows(
            warehouse, Selection(entity, cause and cause.upper(), *place), limit
        )


def _print_rows(rows: list[Row]) -> None:
    if not rows:
        say("No quarantined rows.")
        return
    print_table(
        ["Entity", "Delivery", "File", "Row", "Reason", ""],
        (
            (
                *(row["entity"], row["_delivery"], row["_source_file"], row["_source_row"]),
                *(row["reason"], ": ".join(filter(None, (row["column_name"], row["detail"])))),
            )
            for row in rows
        ),
    )
