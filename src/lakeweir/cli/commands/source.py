"""The `weir source add` command, which proposes an entity's rules from a sample file."""

from __future__ import annotations

import re
import shlex
import sys
import tempfile
from dataclasses import asdict
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lakeweir.cli.app import command, subcommands
from lakeweir.cli.options import DRY_RUN
from lakeweir.cli.output import count, figure, note, print_json, print_table, say
from lakeweir.cli.session import Session
from lakeweir.core.errors import UsageError

if TYPE_CHECKING:
    from lakeweir.ingest.infer import Proposal, Question
    from lakeweir.pipeline.preview import ProposalPreview

group = subcommands("source", "Add a new source to the project.")


def _option(metavar: str, description: str) -> Any:
    return typer.Option(None, metavar=metavar, help=description)


@command("add", group, takes=DRY_RUN, is_local=True)
def add(
    session: Session,
    entity: Annotated[str, typer.Argument(help="A name for its table, such as card_payment.")],
    file: Annotated[Path, typer.Option("--from", metavar="FILE", help="A sample export.")],
    currency: str | None = _option("CODE", "The currency, if the file does not name it."),
    minor_units: Annotated[
        bool | None, typer.Option(help="Whether whole amounts are cents.", show_default=False)
    ] = None,
    date_order: str | None = _option("dmy|mdy|ymd", "The order of day, month and year in dates."),
    decimal_mark: str | None = _option(".|,", "The decimal separator in numbers."),
    encoding: str | None = _option(
        "NAME", "The file's encoding, such as cp1252.  [default: utf-8]"
    ),
    timezone: str | None = _option("NAME", "The time zone of times that have no offset."),
    zone: Annotated[
        list[str] | None,
        typer.Option(metavar="CST=-06:00", help="A time zone abbreviation's offset. Repeatable."),
    ] = None,
    sheet: str | None = _option("NAME", "The sheet of a workbook to read."),
    records: str | None = _option("A,B,...", "The arrays of a JSON object that hold the records."),
    header: str | None = _option("A,B,...", "The column names, for a file that has no header."),
    key: str | None = _option("A,B|none", "The columns that identify a row."),
    money: str | None = _option("A,B|none", "The columns that hold money."),
    amount: str | None = _option(
        "A|A-B|A*B|none", "The column or formula that gives a row's amount."
    ),
    money_out: str | None = _option("COLUMN=WORD|none", "The rows whose amount is negative."),
    leave_out: str | None = _option(
        "COLUMN=WORD|none", "The rows to leave out, as pending or failed."
    ),
    snapshot: Annotated[
        bool, typer.Option("--snapshot", help="Each export is the whole table.")
    ] = False,
) -> int:
    """Propose an entity's rules and catalog entry from a file, and try them on that file.

    It asks about what the file leaves open. The options answer those questions in advance.
    """
    from lakeweir.ingest.infer import (
        Interview,
        Request,
        adopt,
        answers,
        entity_name,
        file_options,
        propose,
    )

    if not file.is_file():
        raise UsageError(f"Not a file: {file}")
    options = file_options(
        encoding=encoding,
        sheet=sheet,
        records=_names(records),
        header=_names(header),
        decimal_mark=decimal_mark,
        date_order=date_order,
        timezone=timezone,
    )
    request = Request(entity_name(entity), file, options, _names(key), _names(money), snapshot)
    ask = _ask if _has_terminal() else None
    given = answers(currency, minor_units, zone or [], amount, money_out, leave_out)
    interview = Interview(given, ask)
    proposal = propose(session.loaded, request, interview)
    preview = _preview(session, proposal)
    if not session.dry_run:
        adopt(session.loaded, proposal)
    if session.as_json:
        print_json(_as_document(proposal, preview, dry_run=session.dry_run))
    else:
        _print_headline(proposal, preview)
        _print_details(proposal, preview)
        say(f"\n{proposal.rules.rstrip()}")
        _print_next_steps(proposal, dry_run=session.dry_run)
    return bool(preview.problems)


def _names(listed: str | None) -> list[str] | None:
    if listed is None:
        return None
    return [] if listed.lower() == "none" else re.split(r"\s*,\s*", listed.strip())


def _has_terminal() -> bool:
    return sys.stdin.isatty()


def _ask(question: Question) -> str:
    note(question.text)
    while not question.takes(answer := typer.prompt("", prompt_suffix="> ", err=True).strip()):
        note(question.text)
    return str(answer)


def _preview(session: Session, proposal: Proposal) -> ProposalPreview:
    from lakeweir.pipeline.preview import preview_of, stage

    with tempfile.TemporaryDirectory() as scratch:
        staged = stage(session.loaded, proposal, Path(scratch))
        with Session(staged.root).pipeline() as pipeline:
            return preview_of(pipeline, proposal.request)


def _as_document(
    proposal: Proposal, preview: ProposalPreview, *, dry_run: bool
) -> dict[str, object]:
    return {
        "ok": not preview.problems,
        "entity": proposal.request.entity,
        "written": [] if dry_run else proposal.request.paths,
        "amount": proposal.amount,
        "rules": proposal.rules,
        "catalog": proposal.catalog,
        "guesses": [asdict(guess) for guess in proposal.guesses],
        **asdict(preview),
    }


def _print_headline(proposal: Proposal, preview: ProposalPreview) -> None:
    """Print the row counts, date range and total, for comparing with the sender's figures."""
    rows = ", ".join(f"{number:,} {what}" for what, number in preview.rows.items())
    records = count(preview.records, "record")
    say(f"Tried on {proposal.request.file.name}, {records}: {rows or 'none loaded'}.", bold=True)
    for span in [span for span in preview.spans if span.first][:1]:
        zone = " UTC" * isinstance(span.first, datetime)
        say(f"  From {span.first} to {span.last}{zone}, by {span.column}.", bold=True)
    for total in preview.totals:
        if total.column == proposal.amount:
            say(
                f"  Signed total: {_sum(total.sum)} {total.currency}, of {total.column}.", bold=True
            )


def _sum(total: Decimal) -> str:
    """Format a total without trailing zeros beyond two decimals."""
    return re.sub(r"(\.\d\d\d*?)0+$", r"\1", figure(total))


def _print_details(proposal: Proposal, preview: ProposalPreview) -> None:
    others = [total for total in preview.totals if total.column != proposal.amount]
    if totals := [(total.column, total.currency, _sum(total.sum)) for total in others]:
        print_table(("total of", "currency", "sum"), totals, indent=2)
    if spans := [(span.column, span.first, span.last) for span in preview.spans if span.first][1:]:
        print_table(("dates, and times in UTC", "first", "last"), spans, indent=2)
    if preview.quarantined:
        fields = ("_source_row", "reason", "column_name", "detail")
        examples = [[row[field] for field in fields] for row in preview.quarantined]
        print_table(("row", "quarantined as", "column", "detail"), examples, indent=2)
    for warning in preview.warnings:
        say(f"Warning: {warning}", "yellow")
    for problem in preview.problems:
        say(f"{problem.subject}: {problem.detail}", "red")


def _print_next_steps(proposal: Proposal, *, dry_run: bool) -> None:
    request = proposal.request
    paths = " and ".join(request.paths)
    guesses = count(len(proposal.guesses), "guess", "guesses")
    if dry_run:
        say(f"\nWould write {paths}, with {guesses} marked. Nothing was written.")
        return
    as_of = " --as-of TIME" if request.is_snapshot else ""
    say(f"\nWrote {paths}. Check the {guesses} marked there, and then:")
    say(f"  weir deliver {request.entity} {shlex.quote(str(request.file))}{as_of}\n  weir run")
