"""Splits an MT940 file into messages of tagged fields, dropping envelopes and banks' headers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lakeweir.ingest.formats._bank_text import FRAMING, add_line, damaged, numbered_lines
from lakeweir.ingest.formats._format import File

_TAG = re.compile(
    rf"[-}}\s{FRAMING}]*(?:\{{.{{0,400}}\{{4:)?"
    r":(2[01]|25P?|28[CD]?|13D?|34F|6[02][FM]?|6[145]|86|90[CD]|NS) ?:"
)
_END = re.compile(rf"-[\s{FRAMING}]*(?:$|\}}|\{{1:|XXX$)")
_HEADINGS = ("20", "21", "25", "28", "13")
"""Tags that start a message. A wrapped time, `12` then `:20:05`, can look like one."""

END = "-"
"""The tag given to the line that ends a message."""


class Field(NamedTuple):
    tag: str
    line: int
    lines: list[str]


def messages(file: File) -> Iterator[list[Field]]:
    message: list[Field] = []
    has_opening = is_in_entries = is_closed = False
    for number, line in _lines(file):
        found = _TAG.match(line)
        if found and not (is_in_entries and found[1] in _HEADINGS):
            kind = found[1][:2]
            if message and (kind == "20" or (is_closed and kind in (*_HEADINGS, "60"))):
                yield message
                message, has_opening, is_closed = _heading(message, kind), False, False
            if is_closed and kind == "61":
                raise damaged("an entry after the end of its statement", number)
            if is_in_entries and kind in (*_HEADINGS, "34", "60"):
                raise damaged("a statement that starts before the last has ended", number)
            message.append(Field(found[1], number, [line[found.end() :]]))
            has_opening |= kind == "60"
            is_closed |= kind in ("62", "90")
            is_in_entries = not is_closed and (is_in_entries or kind == "61")
        elif message and _END.match(line) and not (is_in_entries and has_opening):
            message.append(Field(END, number, [""]))
            is_in_entries, is_closed = False, True
        elif message:
            add_line(message[-1].lines, line)
    if message:
        yield message


def _heading(before: list[Field], kind: str) -> list[Field]:
    """Return the previous message's account field, since some banks name the account only once."""
    return [] if kind in ("20", "25") else [each for each in before if each.tag == "25"][-1:]


def _lines(file: File) -> Iterator[tuple[int, str]]:
    """Yield the numbered lines, also splitting at `@@`, a line break in German home banking."""
    lines = numbered_lines(file)
    if "@@:25:" not in file.opening:
        return lines
    return ((number, part) for number, line in lines for part in line.split("@@"))
