"""Name a sample's columns where its header is missing or too short, and refuse what is no table."""

import csv
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from lakeweir.core.errors import DataError
from lakeweir.ingest.formats.csv.layout import has_split_number
from lakeweir.ingest.infer import vocabulary
from lakeweir.ingest.infer.draft import Choice, Draft, guess
from lakeweir.ingest.infer.sample import Sample, read_sample
from lakeweir.ingest.readers.table.outline import Rows, has_a_figure, is_a_record
from lakeweir.ingest.readers.table.shape import has_digit
from lakeweir.project.rules.file_options import DELIMITERS
from lakeweir.project.rules.headers import normalise
from lakeweir.project.values.shapes import share

_ROWS_CHECKED = 100
_NO_TABLE = {
    r"[;|\t]|,.*,|\D,": "has each row in quotes, as one value; have it saved with columns",
    r"([~^¦:#\x1f]).+\1": "has another delimiter than a comma, a semicolon, a tab or a bar",
    r"\S {2,}\S": "has columns that are lined up with spaces; have it exported as CSV",
    r"\S \S+ \S+ \S|.{60}|\d \S|\S \d|[=<>{}]": "is text, and no table that can be read",
}
"""Regexes for lines that show a file is not a table, each with its error message."""


def under_header(file: Path, draft: Draft, options: Mapping[str, object]) -> Sample:
    sample = read_sample(file, options)
    if "header" not in options and (names := _other_names(file, sample)):
        draft.file["header"] = names
        sample = read_sample(file, {**options, "header": names.value})
    if sample.format == "CSV":
        _require_a_table(file, sample)
    return sample


def _other_names(file: Path, sample: Sample) -> Choice | None:
    rows = [[cell or "" for cell in row] for row in sample.rows[:_ROWS_CHECKED]]
    written = [sample.headers.get(name, "") for name in sample.columns]
    if sample.has_header_row and is_a_record(written, rows):
        names = [f"column_{at}" for at in range(1, len(written) + 1)]
        return Choice(names, guess("the file has no header; --header names them"))
    if sample.format == "CSV" and len(sample.malformed) > len(sample.rows) and len(written) > 1:
        return _for_longer_rows(file, written, sample.malformed[:_ROWS_CHECKED])
    return None


def _for_longer_rows(file: Path, written: Sequence[str], lines: Sequence[str]) -> Choice | None:
    """Name the fields that rows have beyond the header: trailing ones, or a leading row number."""
    split = {mark: [*csv.reader(lines, delimiter=mark)] for mark in DELIMITERS}
    mark = max(split, key=lambda each: sum(len(row) > len(written) for row in split[each]))
    rows = [row for row in split[mark] if len(row) > len(written)]
    if 2 * len(rows) <= len(lines):
        return None
    if 2 * sum(has_split_number(row, mark) for row in rows) > len(rows):
        raise DataError(
            f"{file} has more fields in its rows than in its header, as where numbers have commas "
            "and no quotes; have it exported again. Nothing was written."
        )
    extra = max(map(len, rows)) - len(written)
    named = [name or f"column_{at}" for at, name in enumerate(written, start=1)]
    after = [*named, *(f"column_{len(written) + at}" for at in range(1, extra + 1))]
    for names in (after, ["column_0", *named]) if extra == 1 else (after,):
        if _fit(names, rows) and all(written) and len({*names}) == len(names):
            return Choice(names, guess("its rows have more fields than its header names"))
    raise DataError(
        f"{file} has {len(written)} fields in its header, and more in its rows. Name them all "
        "with --header. Nothing was written."
    )


def _fit(names: Sequence[str], rows: Rows) -> bool:
    """Whether the names suit the values: no words under an amount, no row numbers under a date."""
    for name, *values in zip(map(normalise, names), *rows, strict=False):
        is_figures = share([value.strip() or None for value in values], has_digit) > 0.5
        is_for_words = vocabulary.LABEL.search(name) or name.endswith("text")
        is_for_money = vocabulary.MONEY.search(name) and not is_for_words
        if is_for_money and any(values) and not is_figures:
            return False
        if vocabulary.TIME.search(name) and all(re.fullmatch(r"\d{1,5}", v) for v in values):
            return False
    return True


def _require_a_table(file: Path, sample: Sample) -> None:
    # Any text can be read as CSV of one column, or of as many as some line has commas.
    is_narrow = len(sample.columns) == 1
    if not is_narrow and len(sample.malformed) <= len(sample.rows):
        return
    cells = [cell for row in sample.rows[:_ROWS_CHECKED] for cell in row if cell]
    lines = [*sample.malformed[:_ROWS_CHECKED], *sample.headers.values(), *cells]
    if is_narrow:
        kinds = Counter(
            next((why for sign, why in _NO_TABLE.items() if re.search(sign, line[:500])), None)
            for line in lines
            if not has_a_figure(line)
        )
        why = kinds.most_common(1)[0][0] if kinds.total() * 2 > len(lines) else None
    else:
        why = None if any(map(has_a_figure, cells)) else "has lines that do not make a table"
    if why:
        raise DataError(f"{file} {why}. Nothing was written.")
