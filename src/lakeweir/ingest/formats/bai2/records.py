"""Splits a BAI2 file into records, each with its continuation lines, and parses their fields."""

import re
from collections.abc import Iterator
from datetime import date

from lakeweir.ingest.formats._bank_text import add_line, damaged, numbered_lines, short_date, tidy
from lakeweir.ingest.formats._format import File

_CODES = "01|02|03|16|49|88|98|99"
_START = re.compile(rf"\s*({_CODES}),")
_BETWEEN = re.compile(rf"(?<=/)\s*(?=(?:{_CODES}),)")
_RUNS_ON = re.compile(r"\s*01,[^\r\n]{0,200}/ *02,")
_NUMBER = re.compile(r"[-+]?[0-9]{1,30}")
_FULL_LINE = 80 - len("88,")


class Record:
    """One BAI2 record. Its fields are consumed in order, since some say how many others follow."""

    def __init__(self, code: str, line: int, content: str) -> None:
        self.code, self.line = code, line
        self.count = 1
        """Its share of a trailer's record count: 1, plus 1 for each `88` continuation line."""
        self.lines = [content]
        self._next_line = 0
        self._fields: list[str] = []
        """The rest of the current line's fields, in reverse order."""

    @property
    def is_at_line_end(self) -> bool:
        return not self._fields

    @property
    def is_at_end(self) -> bool:
        return not self._fields and self._next_line == len(self.lines)

    def field(self) -> str:
        """Take the next field, which is empty if the record leaves it out."""
        if self.is_at_end:
            return ""
        if not self._fields:
            self._fields = _content(self.lines[self._next_line]).split(",")[::-1]
            self._next_line += 1
        return self._fields.pop().strip()

    def number(self) -> int | None:
        if (text := self.field()) and not _NUMBER.fullmatch(text):
            raise damaged("an amount or a count that is no whole number", self.line)
        return int(text) if text else None

    def day(self) -> date | None:
        try:
            return short_date(text) if (text := self.field()) else None
        except ValueError:
            raise damaged("a day that does not exist", self.line) from None

    def text(self) -> str:
        """Take the remaining fields as free text. An 80-column line may end inside a word."""
        lines = self.lines[self._next_line - 1 :]
        parts = [",".join(reversed(self._fields)), *map(_content, lines[1:])]
        gaps = ("" if len(line) == _FULL_LINE and line[-1] not in " /" else " " for line in lines)
        return tidy("".join(part + gap for part, gap in zip(parts, gaps, strict=True)))

    def value_date(self) -> date | None:
        """Take the funds type and its fields, and return the value date if they give one."""
        kind, day = self.field().upper(), None
        if kind == "V":
            day, _time = self.day(), self.field()
        elif kind in ("S", "D"):
            # When the money is available, which changes nothing of what is booked.
            for _ in range(3 if kind == "S" else 2 * (self.number() or 0)):
                if self.is_at_end:
                    break
                self.number()
        elif kind not in ("", "Z", "0", "1", "2"):
            raise damaged("an unknown funds type", self.line)
        return day


def records(file: File) -> Iterator[Record]:
    record = None
    for number, line in _lines(file):
        found = _START.match(line)
        if found and found[1] != "88":
            if record:
                yield record
            record = Record(found[1], number, line[found.end() :])
        elif found and record:
            add_line(record.lines, line[found.end() :])
            record.count += 1
        elif record and record.code == "16":
            # This continues a text. If it were an entry, the trailer's total would not match.
            add_line(record.lines, line)
        else:
            raise damaged("a line that is no BAI2 record", number)
    if record:
        yield record


def _lines(file: File) -> Iterator[tuple[int, str]]:
    """Yield the numbered lines, splitting at slashes if the file has several records to a line."""
    lines = numbered_lines(file)
    if _RUNS_ON.match(file.opening):
        lines = ((number, part) for number, line in lines for part in _BETWEEN.split(line))
    return ((number, line) for number, line in lines if line.strip())


def _content(line: str) -> str:
    return line.rstrip().removesuffix("/")
