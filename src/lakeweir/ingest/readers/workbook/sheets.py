"""Which of a workbook's sheets are read, and which of the others look like data."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from decimal import Decimal

from lakeweir.core.causes import Cause
from lakeweir.ingest.holds import remedies
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.readers.chunk import UnreadableError
from lakeweir.ingest.readers.table.form import Form
from lakeweir.ingest.readers.table.grand_totals import GrandTotal
from lakeweir.ingest.readers.table.header import Header, Rows
from lakeweir.ingest.readers.table.labels import is_bare_total
from lakeweir.ingest.readers.workbook.cells import SHEET
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.headers import bronze_names
from lakeweir.project.values.shapes import number

_WIDEST = 50
_SEQUEL = re.compile(
    r"[\W_]*(?:(?:[^\W\d_]+[\W_]*)?\d{1,3}(?: ?(?:of|/) ?\d+)?"
    r"|cont(?:['’]?d|inued|inuation|inuaci[oó]n)?|overflow|forts(?:etzung)?|suite|vervolg|続き)\W*"
)
_FIRST = re.compile(r"(?<=[^\d\W_])[\W_]*0*1(?: ?(?:of|/) ?\d+)?\W*$")


def choose(hidden: Set[str], headers: Mapping[str, Header], entity: Entity) -> list[str]:
    if wanted := {title.strip().casefold() for title in entity.file.sheet}:
        chosen = [title for title in headers if title.strip().casefold() in wanted]
        if len(chosen) < len(wanted):
            raise UnreadableError(
                f"lacks a sheet that file.sheet names ({', '.join(entity.file.sheet)}); "
                f"its sheets are {', '.join(headers) or 'empty'}"
            )
        return chosen
    if not headers:
        raise UnreadableError("has no header on any sheet")
    # A sheet with most of the header is read, so a renamed column holds the delivery
    # and does not quietly drop that sheet.
    best = max(header.matches for header in headers.values())
    fitting = [title for title, h in headers.items() if h.matches == best or 2 * h.matches > best]
    return [title for title in fitting if title not in hidden] or fitting


def unread_sheets(
    hidden: Set[str],
    starts: Mapping[str, Rows],
    headers: Mapping[str, Header],
    chosen: Sequence[str],
    entity: Entity,
) -> Iterator[Hold]:
    """`starts` has the first rows of each sheet."""
    main = _form(starts[chosen[0]], headers[chosen[0]], entity)
    for title, header in headers.items():
        rows, is_hidden = starts[title], title in hidden
        if title in chosen and not is_hidden:
            continue
        # Its header may be in other words, or missing, and its columns still in the same order.
        has_most = 2 * header.matches >= headers[chosen[0]].matches
        own = [_form(rows, header, entity)] if has_most else []
        lines = ((f, f.line(1, cells, is_whole=True)) for f in (main, *own) for cells in rows)
        if any(form.looks_like_a_record(line) for form, line in lines) or (
            is_hidden and has_most and any(map(any, rows[header.first_record :]))
        ):
            why = "is hidden" if is_hidden else "lacks the header"
            yield Hold(
                cause=Cause.UNREAD_ROWS,
                detail=f"has a sheet, {title}, that looks like data and {why}",
                remedy="List the sheets that hold the records in file.sheet, and any header that "
                "was renamed under its column's `from`.",
            )


def overflow_sheets(
    hidden: Set[str],
    starts: Mapping[str, Rows],
    headers: Mapping[str, Header],
    chosen: Sequence[str],
    entity: Entity,
) -> Iterator[Hold]:
    """`file.sheet` leaves others out on purpose, but hardly the rest of one that it names."""
    for title in (t for t in starts if t not in chosen and t not in hidden):
        for first in (each for each in chosen if _continues(title, each)):
            header, form = headers.get(title), _form(starts[first], headers[first], entity)
            if header and header.matches >= headers[first].matches:
                rows = [*filter(any, starts[title][header.first_record :])]
            else:  # The rest of a table may come without its header.
                top = starts[title][:1]
                rows = [r for r in top if form.looks_like_a_record(form.line(1, r, is_whole=True))]
            if any(row not in starts[first] for row in rows):
                detail = f"has a sheet, {title}, that goes on from {first} and is not read"
                yield Hold(cause=Cause.UNREAD_ROWS, detail=detail, remedy=remedies.UNLISTED_SHEET)


def _continues(title: str, first: str) -> bool:
    """As `Data (2)` does `Data`, and `Part 2` does `Part 1`."""
    title, stem = title.strip().casefold(), _FIRST.sub("", first.strip().casefold())
    rest = title.removeprefix(stem)
    is_same_word = rest[:1].isalnum() and rest[0].isdigit() == stem[-1:].isdigit()
    return rest != title and not is_same_word and bool(_SEQUEL.fullmatch(rest))


def left_out(
    hidden: Set[str],
    starts: Mapping[str, Rows],
    headers: Mapping[str, Header],
    chosen: Sequence[str],
) -> Iterator[str]:
    """The sheets that would be read but for `file.sheet`."""
    for title, header in headers.items():
        is_alike = header.matches >= headers[chosen[0]].matches and title not in hidden
        if is_alike and title not in chosen and any(map(any, starts[title][header.first_record :])):
            yield title


def totals_apart(
    starts: Mapping[str, Rows], chosen: Sequence[str], entity: Entity
) -> Iterator[GrandTotal]:
    """Those on a sheet that is not read, such as a summary, unless `file.sheet` leaves it out."""

    def figures(cells: Sequence[str]) -> list[Decimal]:
        found = (number(cell, entity.file.decimal_mark) for cell in cells if len(cell) < 50)
        return [figure for figure in found if figure is not None]

    for title in () if entity.file.sheet else (t for t in starts if t not in chosen):
        rows = [cells[:_WIDEST] for cells in starts[title]]
        totals = (row for row in rows if is_bare_total(next(filter(None, row), "")[:200]))
        if stated := [figure for row in totals for figure in figures(row)]:
            hold = Hold(
                cause=Cause.FILE_TOTAL_MISMATCH,
                detail=f"gives the total {stated[-1]:f} on the sheet {title}, and its records do "
                "not add up to that",
                remedy="Have the file exported again. If that sheet is about something else, list "
                "those that hold the records in file.sheet.",
            )
            yield GrandTotal(hold, stated, [figure for row in rows for figure in figures(row)])


def _form(rows: Rows, header: Header, entity: Entity) -> Form:
    below = [*enumerate(rows[header.first_record :])]
    return Form(entity, SHEET.table(below, bronze_names(header.cells)))
