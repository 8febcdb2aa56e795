"""Helpers that read lines, dates and references in the text bank formats, MT940 and BAI2."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date

from lakeweir.core import limits
from lakeweir.ingest.formats._format import File
from lakeweir.ingest.readers.limits import UnreadableError, require
from lakeweir.ingest.readers.text import decoded, next_line

FRAMING = "\ufeff\x00\x01\x03\x1a"
"""Control characters that transmission, or joining files, leaves around a line."""

_PLACEHOLDER = re.compile(r"(?i)NON?REF|NOT ?PROVIDED|[EKMP]REF\+?|MARF|0*")


def numbered_lines(file: File) -> Iterator[tuple[int, str]]:
    text = decoded(file.stream, file.entity.file.encoding)
    for number, line in enumerate(iter(lambda: next_line(text), ""), start=1):
        if content := line.strip(FRAMING + "\r\n"):
            yield number, content


def add_line(lines: list[str], line: str) -> None:
    lines.append(line)
    require(limits.CONTINUED_LINES, len(lines))


def damaged(what: str, line: int) -> UnreadableError:
    return UnreadableError(f"has {what}, in line {line:,}")


def short_date(digits: str) -> date:
    """Parse YYMMDD, or raise `ValueError`."""
    if not (len(digits) == 6 and digits.isdigit()):
        raise ValueError(digits)
    year = int(digits[:2])
    return bank_day(year + (1900 if year >= 80 else 2000), int(digits[2:4]), int(digits[4:]))


def bank_day(year: int, month: int, day: int) -> date:
    """Return the date, allowing 30 February, since banks reckon interest in 30-day months."""
    if month == 2 and day in (29, 30):
        day = monthrange(year, month)[1]
    return date(year, month, day)


def tidy(text: str) -> str:
    return " ".join(text.split())


def reference(*candidates: str | None) -> str | None:
    """Return the first candidate that is not a placeholder such as `NONREF`."""
    given = (each.strip() for each in candidates if each)
    return next((each for each in given if not _PLACEHOLDER.fullmatch(each)), None)
