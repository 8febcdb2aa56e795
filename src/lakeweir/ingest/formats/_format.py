"""What a format declares, and the file that it is asked about."""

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
from lakeweir.ingest.readers.chunk import Chunk, require
from lakeweir.ingest.readers.growth import Growth
from lakeweir.project.rules.entities import Entity

_HEAD = 2**13


class File:
    """Its bytes can be had once: as a `stream`, or as a `copy` for a reader that must seek."""

    def __init__(
        self, name: str, source: BinaryIO, entity: Entity, growth: Growth, depth: int = 0
    ) -> None:
        require(limits.PACKINGS, depth)
        self.name, self.entity, self.growth, self._depth = name, entity, growth, depth
        self.head = source.read(_HEAD)
        self.stream = cast(BinaryIO, _Rewound(self.head, source))

    @cached_property
    def opening(self) -> str:
        """The head as text, for signatures. A byte that is not text there does not matter."""
        return self.head.decode(self.entity.file.encoding, "replace").lstrip("\ufeff")

    @cached_property
    def copy(self) -> BinaryIO:
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        shutil.copyfileobj(self.stream, copy)
        copy.seek(0)  # Flushes here, where a full disk is not taken for a damaged file.
        return cast(BinaryIO, copy)

    @cached_property
    def members(self) -> frozenset[str]:
        """The names in it, if it is a zip archive, as workbooks are too."""
        with suppress(zipfile.BadZipFile, ValueError, NotImplementedError):
            if self.head.startswith(b"PK"):
                return frozenset(zipfile.ZipFile(self.copy).namelist())
        return frozenset()

    def holding(self, name: str, source: BinaryIO) -> "File":
        """One that is packed inside it."""
        return File(name, source, self.entity, self.growth, self._depth + 1)

    def close(self) -> None:
        if "copy" in vars(self):
            self.copy.close()


@dataclass(frozen=True)
class Format:
    name: str
    endings: tuple[str, ...]
    signature: Callable[[File], bool]
    """Whether the content is of this format, and of no other."""
    read: Callable[[File], Iterator[Chunk]]
    """Yields at least one chunk, or raises `UnreadableError`."""
    options: tuple[str, ...] = ()
    """The keys of an entity's `file` that it heeds, beside those for numbers and times."""
    unpack: Callable[[File], Iterator[File]] | None = None
    """The files inside it, for a format that only packs others."""
    has_typed_numbers: bool = False
    """Their decimal mark is in no doubt."""
    most_in_a_function: int | None = None
    """Bytes. A Function has under a gigabyte of disk for all its handlers, and little memory."""


def starts_with(*signatures: bytes) -> Callable[[File], bool]:
    return lambda file: file.head.startswith(signatures)


def opens_with(pattern: str) -> Callable[[File], bool]:
    """Text that matches, after any white space."""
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
