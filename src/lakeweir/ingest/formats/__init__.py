"""Every format is read as a stream of all-text chunks.

Each public module here declares one `FORMAT`, and needs to be listed nowhere.
"""

import pkgutil
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import cache
from importlib import import_module
from typing import BinaryIO, cast

from lakeweir.ingest.formats._bank import COLUMNS as BANK_COLUMNS
from lakeweir.ingest.formats._foreign import foreign
from lakeweir.ingest.formats._format import File, Format
from lakeweir.ingest.readers.bounds import bounded
from lakeweir.ingest.readers.chunk import Chunk, UnreadableError
from lakeweir.ingest.readers.growth import Growth, Sent
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.file_options import DELIMITERS

__all__ = ["BANK_COLUMNS", "by_ending", "formats", "read_chunks", "read_file"]

_LINES_TRIED = 20


@cache
def formats() -> dict[str, Format]:
    modules = (each.name for each in pkgutil.iter_modules(__path__) if each.name[0] != "_")
    declared = (import_module(f"{__name__}.{name}").FORMAT for name in modules)
    return {each.name: each for each in declared}


def by_ending(name: str) -> Format | None:
    return next((each for each in formats().values() if name.lower().endswith(each.endings)), None)


def read_chunks(stream: BinaryIO, name: str, entity: Entity) -> Iterator[Chunk]:
    """Read a file front to back, once."""
    growth = Growth()
    file = File(name, cast(BinaryIO, Sent(stream, growth)), entity, growth)
    for chunk in bounded(read_file(file), growth):
        yield chunk.with_nulls(entity.file.nulls)


def read_file(file: File) -> Iterator[Chunk]:
    """Also for one that is packed inside another, whose own format its chunks then keep."""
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
    """Content decides. Failing that the ending does, and its reader says what is wrong."""
    if signed := next((each for each in formats().values() if each.signature(file)), None):
        return signed
    is_table = _is_a_table(file.opening)
    if what := foreign(file, may_go_by_name=not is_table):
        if what.startswith("a damaged"):
            raise UnreadableError(f"is {what}, which may have been cut short")
        readable = ", ".join(sorted(formats(), key=str.lower))
        raise UnreadableError(f"is {what}, which is not read; the formats are {readable}")
    return (None if is_table else by_ending(file.name)) or formats()["CSV"]


def _is_a_table(text: str) -> bool:
    """As a bank's `.xls` often is."""
    lines = [line for line in text.splitlines() if line.strip()][:_LINES_TRIED]
    if any(re.search(r"^\s*[{<:]|[\x00-\x08]", line) for line in lines) or re.match(
        r"\s*\[[^A-Za-z]", text
    ):
        return False
    return any(2 * sum(mark in line for line in lines) > len(lines) for mark in DELIMITERS)
