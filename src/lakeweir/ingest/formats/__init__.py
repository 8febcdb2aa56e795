"""Detects a file's format, and reads the file as a stream of all-text chunks.

Each public module or package here declares one `FORMAT`, and is found without being listed.
"""

import pkgutil
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import cache
from importlib import import_module
from itertools import chain
from typing import BinaryIO, cast

from lakeweir.ingest.formats._bank import COLUMNS as BANK_COLUMNS
from lakeweir.ingest.formats._format import File, Format
from lakeweir.ingest.formats.xlsx import read_xlsx
from lakeweir.ingest.readers.chunk import Chunk
from lakeweir.ingest.readers.limits import Growth, Sent, UnreadableError, bounded
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.file_options import DELIMITERS

__all__ = ["BANK_COLUMNS", "by_ending", "formats", "read_chunks", "read_file", "read_xlsx"]

_LINES_TRIED = 20

# Formats that are recognised and not read. Taken for CSV, they would give junk.
_BINARY = {
    rb"%PDF-": "a PDF",
    rb"\xd0\xcf\x11\xe0": "an office document, or a damaged xls workbook",
    rb"7z\xbc\xaf": "a 7z archive",
    rb"Rar!\x1a": "a RAR archive",
    rb"BZh\d1AY": "a bzip2 archive",
    rb"\xfd7zXZ": "an xz archive",
    rb"\x28\xb5\x2f\xfd": "a Zstandard archive",
    rb".{257}ustar": "a tar archive",
    rb"Obj\x01": "an Avro file",
    rb"ORC[\x00-\x1f]": "an ORC file",
    rb"ARROW1\x00": "an Arrow file",
    rb"SQLite format 3\x00": "a SQLite database",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image",
}
_TEXT = {
    r"(?i)(<\?xml.*?\?>\s*)?(<!--.*?-->\s*)*<(!doctype html|html|head|body|meta|table|div)\b": (
        "a web page"
    ),
    r"<\?xml|<[\w:.-]+(\s+[\w:.-]+=|>\s*<)": "XML",
    r"(?i)!(type:|account\b|option:)": "a QIF file",
    r"\{\\rtf": "an RTF document",
    r"-----BEGIN PGP": "a PGP message",
    r"UNA:\+|UNB\+": "an EDIFACT message",
    r"ISA\*\d\d\*": "an X12 message",
    r"00000\d{9}05[^\n]{112}\r?\n1": "a CODA statement",
    r"11\d{30}[12]\d{17}[^\n]*\n22": "a Norma 43 statement",
    r"101[ \d]\d{9}.{21}094101": "a NACHA file",
}
_ENDINGS = (".pdf", ".doc", ".docx", ".htm", ".html", ".xml", ".numbers", ".qif")


@cache
def formats() -> dict[str, Format]:
    modules = (each.name for each in pkgutil.iter_modules(__path__) if each.name[0] != "_")
    declared = (import_module(f"{__name__}.{name}").FORMAT for name in modules)
    return {each.name: each for each in declared}


def by_ending(name: str) -> Format | None:
    return next((each for each in formats().values() if name.lower().endswith(each.endings)), None)


def read_chunks(stream: BinaryIO, name: str, entity: Entity) -> Iterator[Chunk]:
    """Read a file once, from front to back, and within the size limits."""
    growth = Growth()
    file = File(name, cast(BinaryIO, Sent(stream, growth)), entity, growth)
    for chunk in bounded(read_file(file), growth):
        yield chunk.with_nulls(entity.file.nulls)


def read_file(file: File) -> Iterator[Chunk]:
    """Detect a file's format and read it. An archive's chunks name the inner file's format."""
    try:
        with closing(file):
            found = _format_of(file)
            for chunk in found.read(file):
                name = chunk.format or found.name
                is_typed = chunk.has_typed_numbers or found.has_typed_numbers
                yield replace(chunk, format=name, has_typed_numbers=is_typed)
    except UnicodeError as error:
        raise UnreadableError(
            f"is not {file.entity.file.encoding} text; set file.encoding to the encoding that it "
            "was saved in, such as cp1252 or utf-16"
        ) from error


def _format_of(file: File) -> Format:
    """Detect the format by content, then by file extension, and fall back to CSV."""
    if signed := next((each for each in formats().values() if each.signature(file)), None):
        return signed
    if file.head.startswith(b"PK\x03\x04") and not file.members:
        raise UnreadableError("is a damaged zip archive or workbook, which may have been cut short")
    is_table = _is_a_table(file.opening)
    if what := _unsupported(file, may_go_by_name=not is_table):
        readable = ", ".join(sorted(formats(), key=str.lower))
        raise UnreadableError(f"is {what}, which is not read; the formats are {readable}")
    return (None if is_table else by_ending(file.name)) or formats()["CSV"]


def _is_a_table(text: str) -> bool:
    """Whether the text is delimited, as a bank's `.xls` file often is."""
    lines = [line for line in text.splitlines() if line.strip()][:_LINES_TRIED]
    is_markup_or_binary = any(re.search(r"^\s*[{<:]|[\x00-\x08]", line) for line in lines)
    if is_markup_or_binary or re.match(r"\s*\[[^A-Za-z]", text):
        return False
    return any(2 * sum(mark in line for line in lines) > len(lines) for mark in DELIMITERS)


def _unsupported(file: File, *, may_go_by_name: bool) -> str | None:
    """Describe the file, as in "a PDF", if its format is known and not supported."""
    if file.members:  # A whole zip archive that no format claims.
        return "an xlsb workbook" if "xl/workbook.bin" in file.members else "an office document"
    text = file.opening.lstrip()
    named = (what for start, what in _BINARY.items() if re.match(start, file.head, re.DOTALL))
    written = (what for start, what in _TEXT.items() if re.match(start, text, re.DOTALL))
    ended = (f"a {end} file" for end in _ENDINGS if file.name.lower().endswith(end))
    return next(chain(named, written, ended if may_go_by_name else ()), None)
