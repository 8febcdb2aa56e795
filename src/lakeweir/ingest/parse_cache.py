"""A local cache of the rows that `weir deliver` parsed, so the next run need not parse them.

It lies outside landing, where no sender writes. An entry is found by the file's hash and name, the
rules and Lakeweir's own code, and the run still hashes what it archives. One that is absent or
damaged only costs the parsing.
"""

import secrets
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from lakeweir.core.records import Value, digest
from lakeweir.ingest.manifest import ManifestFile
from lakeweir.ingest.readers import Chunk
from lakeweir.ingest.transcript import Notes, notes_of
from lakeweir.project.layout import LOCAL
from lakeweir.project.load import Project
from lakeweir.project.rules.entities import Entity

_LAKEWEIR = Path(__file__).parents[1]


class _Index(Value):
    """What is stored beside the cached rows, which are one Arrow stream for each chunk."""

    crc32: int
    chunks: list[Notes]


@dataclass(frozen=True)
class ParseCache:
    folder: Path

    @classmethod
    def of(cls, project: Project, environment: str = LOCAL) -> "ParseCache | None":
        # There is none in the cloud, where nothing could read it or would empty it.
        return cls(project.layout.parse_cache) if environment == LOCAL else None

    @contextmanager
    def keeping(self, file: ManifestFile, entity: Entity) -> Iterator[Callable[[Chunk], None]]:
        """Yield a function that caches a file's chunks. They are kept only if nothing fails."""
        writer, place = _Writer(self.folder / secrets.token_hex(8)), self._place(file, entity)
        try:
            yield writer.add
            writer.publish(place)
        finally:
            writer.discard()

    def chunks(self, file: ManifestFile, entity: Entity) -> Iterator[Chunk] | None:
        if not any(self.folder.glob("*")):
            return None
        place = self._place(file, entity)
        try:
            index = _Index.model_validate_json(place.with_suffix(".json").read_bytes())
            rows = place.open("rb")
        except (OSError, ValueError):
            return None
        if _crc32(rows) == index.crc32:
            return _read(rows, index)
        rows.close()
        return None

    @contextmanager
    def used_up(self) -> Iterator[None]:
        """When the block ends, remove what was cached before it, so that the cache never grows."""
        held = list(self.folder.glob("*"))
        yield
        for file in held:
            with suppress(OSError):
                file.unlink()

    def _place(self, file: ManifestFile, entity: Entity) -> Path:
        return self.folder / digest(file.sha256, file.path, entity.model_dump_json(), _code())


class _Writer:
    def __init__(self, draft: Path) -> None:
        self._draft, self._crc32, self._is_whole = draft, 0, True
        self._chunks: list[object] = []

    def add(self, chunk: Chunk) -> None:
        stream = pa.BufferOutputStream()
        with pa.ipc.new_stream(stream, chunk.rows.schema) as writer:
            writer.write_table(chunk.rows)
        content = stream.getvalue()
        self._crc32 = zlib.crc32(content, self._crc32)
        try:
            self._chunks.append(notes_of(chunk))
            self._draft.parent.mkdir(parents=True, exist_ok=True)
            with self._draft.open("ab") as file:
                file.write(content)
        except (OSError, ValueError):
            self._is_whole = False
        if not self._is_whole:
            self.discard()

    def publish(self, place: Path) -> None:
        with suppress(OSError, ValueError):
            self._draft.replace(place)  # There is none if it was discarded, or got no chunk.
            index = _Index(crc32=self._crc32, chunks=self._chunks).model_dump_json()
            place.with_suffix(".json").write_bytes(index.encode())

    def discard(self) -> None:
        with suppress(OSError):
            self._draft.unlink()


def _crc32(file: BinaryIO) -> int:
    crc32 = 0
    while block := file.read(2**20):
        crc32 = zlib.crc32(block, crc32)
    file.seek(0)
    return crc32


def _read(rows: BinaryIO, index: _Index) -> Iterator[Chunk]:
    with rows:
        for notes in index.chunks:
            yield Chunk(pa.ipc.open_stream(rows).read_all(), **dict(notes))


@cache
def _code() -> str:
    """A digest of Lakeweir's own code, which changes with an upgrade and with any edit."""
    return digest(sorted((str(f), f.stat().st_mtime_ns) for f in _LAKEWEIR.rglob("*.py")))
