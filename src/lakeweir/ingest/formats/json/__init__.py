"""Reads JSON Lines or a JSON array. Numbers keep their digits, and never pass through a float."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache, partial
from itertools import chain, islice
from json.encoder import encode_basestring
from typing import BinaryIO, TextIO

import pyarrow as pa

from lakeweir.core import limits
from lakeweir.ingest.formats._format import Format, opens_with
from lakeweir.ingest.formats.json.array import array_items
from lakeweir.ingest.formats.json.envelope import Envelope, Siblings
from lakeweir.ingest.json_depth import limit_passed
from lakeweir.ingest.readers.chunk import ROWS_PER_CHUNK, Chunk, number_text, pages, records, texts
from lakeweir.ingest.readers.limits import UnreadableError, require
from lakeweir.ingest.readers.table.columns import key_columns
from lakeweir.ingest.readers.table.faults import cut_short, damaged_ids
from lakeweir.ingest.readers.text import decoded, next_line
from lakeweir.ingest.readers.total_lines import without_total_lines
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.headers import bronze_names

_PEEK = 2**16
_CONSTANTS: dict[object, str] = {True: "true", False: "false", None: "null"}


class _Number(str):
    """A JSON number, kept as the text that the file has."""


class _Rounded(str):
    """A long integer written as a float, like `1.2345678e+18`, which may have lost digits."""


class _Object(tuple[tuple[str, object], ...]):
    """A JSON object as (key, value) pairs, so that repeated keys are kept."""


_decode = json.JSONDecoder(
    object_pairs_hook=_Object, parse_int=_Number, parse_float=_Number, parse_constant=_Number
).decode
_names = lru_cache(maxsize=1024)(bronze_names)


def _read(stream: BinaryIO, entity: Entity) -> Iterator[Chunk]:
    siblings = Siblings(entity)
    lines = _numbered(decoded(stream, entity.file.encoding), entity.file.records, siblings)
    names: dict[str, None] = {}
    for page in pages(lines, lambda each: len(each[1]), ROWS_PER_CHUNK):
        rows, malformed, doubts, holds = {}, {}, [], []
        for number, line in page:
            if limit := limit_passed(line):
                doubts.append(f"line {number} is malformed, since it has {limit}")
            record = None if limit else _record(line, entity.file.decimal_mark)
            if record is None:
                malformed[number] = line.rstrip("\r\n")
                if line.lstrip().startswith("{") and not line.endswith(("\n", "\r", "}")):
                    holds.append(cut_short(number))
            else:
                rows[number] = record
                if not record.keys() <= names.keys():
                    names.update(dict.fromkeys(record))
                    require(limits.COLUMNS, len(names))
                if "e+" in line or "E1" in line:
                    rounded = (n for n, text in record.items() if isinstance(text, _Rounded))
                    holds += (damaged_ids(number, n) for n in key_columns(entity, [*rounded]))
        if malformed and not rows and not names:
            number, line = page[0]
            raise UnreadableError(
                f"holds no JSON object: {doubts[0]}"
                if doubts
                else f"holds no JSON object: record {number} starts with {line.strip()[:3]!r}; "
                "send an array of objects, or JSON Lines, one object to a line"
            )
        first = next((_decode(line) for number, line in page if number in rows), ())
        for table in _tables(rows, list(names), malformed):
            envelope = _envelope(siblings.take_members(), entity.file.decimal_mark)
            yield Chunk(
                table,
                sections=(envelope.section,) if envelope else (),
                extents=tuple(envelope.extents(is_empty=not names)) if envelope else (),
                headers=tuple(key for key, _ in first),
                doubts=tuple(doubts[:1]),
                holds=(*holds[:1], *siblings.holds),
            )


def _envelope(members: list[str], mark: str) -> Envelope | None:
    fields: dict[str, str | None] = {}
    for member in members:
        with suppress(ValueError, ArithmeticError, UnreadableError):  # These are only hints.
            fields.update(_flatten(_decode(f"{{{member}}}"), "", mark))
    return Envelope(fields) if fields else None


def _tables(
    rows: dict[int, dict[str, str | None]], names: list[str], malformed: dict[int, str]
) -> Iterator[pa.Table]:
    """Build tables from the rows: several if there are many keys, as every row gets every key."""
    for part in pages(rows, lambda _: len(names), len(rows) + 1):
        found = [rows[number] for number in part]
        columns = {name: texts([row.get(name) for row in found]) for name in names}
        yield records(pa.array(part, pa.int64()), columns, malformed, keep_empty=True)
        malformed = {}


def _numbered(text: TextIO, paths: Sequence[str], siblings: Siblings) -> Iterator[tuple[int, str]]:
    """Return the text of each record, numbered by its line or by its place in the array."""
    first, start = 1, text.readline(_PEEK)
    while start.isspace():
        first, start = first + start.endswith(("\n", "\r")), text.readline(_PEEK)
    if "\0" in start[:4]:
        raise UnicodeError  # UTF-16 without a byte-order mark is valid UTF-8.
    if start.lstrip().startswith("["):
        return enumerate(array_items(text, start.lstrip()), start=1)
    if paths and start:
        return enumerate(siblings.items(text, start), start=1)
    if start.strip() == "{":
        raise UnreadableError(
            "is one JSON object; name its array of records in file.records, "
            "or send JSON Lines, one object to a line"
        )
    line = start if start.endswith(("\n", "\r")) else next_line(text, start)
    lines = chain([line], iter(partial(next_line, text), ""))
    return (each for each in enumerate(lines, start=first) if each[1].strip())


def _record(line: str, mark: str) -> dict[str, str | None] | None:
    """Flatten one JSON object into columns. Return None if the line is anything else."""
    try:
        value = _decode(line)
        if not isinstance(value, _Object):
            return None
        fields = list(islice(_flatten(value, "", mark), limits.COLUMNS.most + 1))
        keys, values = zip(*fields, strict=True) if fields else ((), ())
        if "\\ud" in line or "\\uD" in line:
            "".join(filter(None, values)).encode()  # Half a surrogate pair is not text.
    except (ValueError, ArithmeticError):
        return None
    return dict(zip(_names(keys), values, strict=True))


def _flatten(members: _Object, prefix: str, mark: str) -> Iterator[tuple[str, str | None]]:
    for key, value in members:
        if type(value) is str or value is None:
            yield prefix + key, value
        elif type(value) is _Number:
            yield prefix + key, _as_text(value, mark)
        elif type(value) is _Object:
            require(limits.NAME, len(prefix) + len(key))
            yield from _flatten(value, f"{prefix}{key}.", mark)
        else:
            yield prefix + key, _as_json(value)


def _as_text(number: str, mark: str) -> str:
    if len(number) <= 16 and "e" not in number and "E" not in number:
        return number.replace(".", mark)
    text = number_text(Decimal(number), mark)
    is_rounded = len(text) > 16 and not number.isdigit() and text.isdigit()
    return _Rounded(text) if is_rounded else text


def _as_json(value: object) -> str:
    if type(value) is str:
        return encode_basestring(value)
    if type(value) is list:
        return "[" + ",".join(map(_as_json, value)) + "]"
    if type(value) is _Object:
        return "{" + ",".join(f"{_as_json(k)}:{_as_json(v)}" for k, v in value) + "}"
    return str(value) if type(value) is _Number else _CONSTANTS[value]


FORMAT = Format(
    name="JSON",
    endings=(".json", ".jsonl", ".ndjson"),
    signature=opens_with(r'\{\s*["}]|\[\s*(\{|\]\s*$)'),
    read=lambda file: without_total_lines(_read(file.stream, file.entity), file.entity),
    has_typed_numbers=True,
)
