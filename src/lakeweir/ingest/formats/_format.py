"""`Format`, which each format module declares, and `File`, which a format detects and reads."""

import io
import re
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import BinaryIO, cast

from lakeweir.core import limits
from lakeweir.ingest.readers.chunk import Chunk
from lakeweir.ingest.readers.limits import Growth, require
from lakeweir.project.rules.entities import Entity

_HEAD = 2**13


class File:
    """An open file. Read it once: as a `stream`, or as a `copy` if the reader must seek."""

    def __init__(
        self, name: str, source: BinaryIO, entity: Entity, growth: Growth, depth: int = 0
    ) -> None:
        require(limits.PACKINGS, depth)
        self.name, self.entity, self.growth, self._depth = name, entity, growth, depth
        self.head = source.read(_HEAD)
        self.stream = cast(BinaryIO, _Rewound(self.head, source))

    @cached_property
    def opening(self) -> str:
        """The file's first bytes as text, for detecting its format. Invalid bytes are replaced."""
        return self.head.decode(self.entity.file.encoding, "replace").lstrip("\ufeff")

    @cached_property
    def copy(self) -> BinaryIO:
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        shutil.copyfileobj(self.stream, copy)
        copy.seek(0)  # Flushes here, where a full disk is not taken for a damaged file.
        return cast(BinaryIO, copy)

    @cached_property
    def members(self) -> frozenset[str]:
        """The names inside the file, if it is a zip archive, as xlsx and ods workbooks are."""
        with suppress(zipfile.BadZipFile, ValueError, NotImplementedError):
            if self.head.startswith(b"PK"):
                return frozenset(zipfile.ZipFile(self.copy).namelist())
        return frozenset()

    def holding(self, name: str, source: BinaryIO) -> "File":
        """Return a file that is packed inside this one."""
        return File(name, source, self.entity, self.growth, self._depth + 1)

    def close(self) -> None:
        if "copy" in vars(self):
            self.copy.close()


@dataclass(frozen=True)
class Format:
    name: str
    endings: tuple[str, ...]
    signature: Callable[[File], bool]
    """Tests whether a file's content is in this format. No two formats may claim one file."""
    read: Callable[[File], Iterator[Chunk]]
    """Yields at least one chunk, or raises `UnreadableError`."""
    unpack: Callable[[File], Iterator[File]] | None = None
    has_typed_numbers: bool = False
    """Numbers are stored as numbers, so their decimal mark is never in doubt."""
    most_in_a_function: int | None = None
    """The largest file, in bytes, to read in an Azure Function, where memory is scarce."""


def starts_with(*signatures: bytes) -> Callable[[File], bool]:
    return lambda file: file.head.startswith(signatures)


def opens_with(pattern: str) -> Callable[[File], bool]:
    """Return a format test for files whose text starts with this regex, after any white space."""
    compiled = re.compile(pattern)
    return lambda file: bool(compiled.match(file.opening.lstrip()))


class _Rewound(io.RawIOBase):
    def __init__(self, head: bytes, rest: BinaryIO) -> None:
        self._head, self._rest = head, rest

    def read(self, size: int = -1) -> bytes:
        if not self._head:
            return self._rest.read(size)
        if 0 <= size <= len(self._head):
            data, self._head = self._head[:size], self._head[size:]
            return data
        data, self._head = self._head, b""
        return data + self._rest.read(max(size - len(data), -1))
