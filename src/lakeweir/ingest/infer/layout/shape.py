"""Work out a file's layout: its header, the lines that are no records, and its decimal mark."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from lakeweir.ingest.infer import vocabulary
from lakeweir.ingest.infer.draft import Choice, Draft, Reason, guess
from lakeweir.ingest.infer.interview import Interview, Question
from lakeweir.ingest.infer.layout.heading import under_header
from lakeweir.ingest.infer.layout.wrapper import choose_arrays
from lakeweir.ingest.infer.sample import Sample, Values, read_sample
from lakeweir.ingest.readers.table.labels import Role, role_of
from lakeweir.ingest.readers.table.shape import has_digit
from lakeweir.project.rules.headers import normalise
from lakeweir.project.values.shapes import MOMENT, is_figure, number, share

_LABEL = re.compile(r"\W*([^\W\d]+(?: [^\W\d]+)*)")
_ID = re.compile(r"\S*\d\S*")
_CENTS = re.compile(r"-?[\d. ]+,\d\d|-?[\d, ]+\.\d\d")
_ROWS_CHECKED = 200
_NULLS = (r"\N", "NULL")
_NULLS_AMONG_FIGURES = ("null", "None", "N/A", "n/a", "NA", "-", "--", "\N{EN DASH}", "\N{EM DASH}")


def sample_records(file: Path, draft: Draft, interview: Interview) -> Sample:
    """Choose the draft's `file` options, and return the sample as read with those options."""
    choose_arrays(file, draft, interview, _reading(draft))
    sample = _records(file, draft)
    if "decimal_mark" not in draft.file:
        _choose_mark(file, sample, draft, interview)
    sample = sample if draft.decimal_mark == "." else _records(file, draft)
    return _with_account(sample, draft)


def _records(file: Path, draft: Draft) -> Sample:
    return _without_nulls(_without_total_lines(under_header(file, draft, _reading(draft))), draft)


def _reading(draft: Draft) -> dict[str, object]:
    options = ("encoding", "sheet", "records", "header", "decimal_mark")
    return {option: draft.file[option].value for option in options if option in draft.file}


def _without_total_lines(sample: Sample) -> Sample:
    """Drop total and note lines by their labels, since the amount columns are not yet known."""
    rows = sample.rows
    firsts = (next(filter(None, row), "") for row in rows)
    said = {row: role_of(first) for row, first in enumerate(firsts) if not is_figure(first)}
    sums = (row for row, (role, is_plain) in said.items() if is_plain and role is not Role.NOTE)
    return sample.without({*sums, *_notes(sample)})


def _notes(sample: Sample) -> set[int]:
    """Find the rows that are not records: wrapped text, headings, ruled lines and footers."""
    first = {name: values[:_ROWS_CHECKED] for name, values in sample.columns.items()}
    dates = [n for n, values in first.items() if share(values, MOMENT.fullmatch) > 1 / 3]
    figures = [sample.columns[n] for n, values in first.items() if share(values, is_figure) > 1 / 3]
    if not dates or len(figures) < 2:
        return set()
    rows, starts = [*zip(*figures, strict=True)], next(iter(sample.columns.values()))
    bare = [
        at
        for at, row in enumerate(rows)
        if not (has_digit("".join(filter(None, row))) or _ID.fullmatch(starts[at] or ""))
    ]
    is_dated = (any(MOMENT.fullmatch(cell or "") for cell in row) for row in reversed(rows))
    last = len(rows) - 1 - next(at for at, found in enumerate(is_dated) if found)
    headings = min((at for at in bare if at > last), default=len(rows))
    return {*bare, *range(headings, len(rows))}


def _with_account(sample: Sample, draft: Draft) -> Sample:
    """Add the account from a title line, so that two accounts' statements stay apart."""
    labelled = ((found[1], line) for line in sample.titles if (found := _LABEL.match(line)))
    for label, line in labelled:
        pattern = label + (r"\W*([A-Z]{2}\d[\dA-Z ]*\w)" if label == "IBAN" else r"\D*(\d{4,})")
        account = vocabulary.ACCOUNT.search(normalise(label)) and re.search(pattern, line)
        if account and not any(map(vocabulary.ACCOUNT.search, sample.columns)):
            reason = guess("a title line says whose statement it is")
            draft.file["above_header"] = Choice({"account": pattern}, reason)
            columns = {**sample.columns, "account": [account[1]] * len(sample.rows)}
            return replace(sample, columns=columns)
    return sample


def _without_nulls(sample: Sample, draft: Draft) -> Sample:
    nulls: set[str] = set()
    for values in sample.columns.values():
        distinct = set(filter(None, values))
        nulls |= distinct.intersection(_NULLS)
        suspects = distinct.intersection(_NULLS_AMONG_FIGURES)
        if suspects and share(distinct - suspects - nulls, is_figure) == 1:
            nulls |= suspects
    if not nulls:
        return sample
    draft.file["nulls"] = Choice(sorted(nulls), guess("these mean empty, in every column"))
    columns = {n: [None if v in nulls else v for v in vs] for n, vs in sample.columns.items()}
    return replace(sample, columns=columns)


def _choose_mark(file: Path, sample: Sample, draft: Draft, interview: Interview) -> None:
    figures = {
        name: values
        for name, values in sample.columns.items()
        if (not vocabulary.IDENTIFIER.search(name) or share(values, _CENTS.fullmatch) == 1)
        and share(values, is_figure) > 0.5
    }
    amounts = {name: values for name, values in figures.items() if vocabulary.MONEY.search(name)}
    votes, in_doubt = _marks(amounts)
    if not (votes or in_doubt):
        votes, in_doubt = _marks(figures)
    if len(votes) == 1 and "," in votes:
        draft.file["decimal_mark"] = Choice(",", Reason("its numbers read no other way"))
    elif len(votes) > 1 and votes[","] > votes["."]:
        draft.file["decimal_mark"] = Choice(",", guess("most of its numbers read this way"))
    elif in_doubt and not votes and not _has_typed_numbers(file, draft):
        text = f"Is the decimal mark in {in_doubt} a point or a comma? [. or ,]"
        flags = "--decimal-mark . or --decimal-mark ,"
        mark = interview.answer(Question("decimal_mark", text, "[.,]", ".", flags))
        draft.file["decimal_mark"] = Choice(mark)


def _marks(columns: Mapping[str, Values]) -> tuple[Counter[str], str | None]:
    """Count the values that parse with only `.` or only `,`, and return one that is ambiguous."""
    votes: Counter[str] = Counter()
    in_doubt = None
    for value in dict.fromkeys(v for values in columns.values() for v in values if v):
        point, comma = number(value, "."), number(value, ",")
        if (point is None) != (comma is None):
            votes["," if point is None else "."] += 1
        elif point != comma:
            in_doubt = in_doubt or value
    return votes, in_doubt


def _has_typed_numbers(file: Path, draft: Draft) -> bool:
    # A workbook's or JSON's own numbers are written with whichever mark the reader is given.
    point, comma = (read_sample(file, _reading(draft) | {"decimal_mark": mark}) for mark in ".,")
    return point != comma
