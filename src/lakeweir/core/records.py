"""Read and write control records: the small JSON files that hold the lake's state."""

import codecs
import hashlib
import json
import re
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, PlainSerializer, ValidationError

from lakeweir.core.errors import ServiceError
from lakeweir.core.ports import ChangedError, Draft, Entry, Store

FORMAT_VERSION = 2

# Written out in full: 0.00000000 is never 0E-8.
Exact = Annotated[Decimal, PlainSerializer(lambda value: f"{value:f}", when_used="json")]

_BUILDING = threading.RLock()


class Deferred(BaseModel):
    """A model whose validator is built on first use, so that commands start quickly."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @classmethod
    def model_rebuild(cls, **options: Any) -> bool | None:
        # While two threads build one validator, a third would validate with its parent's.
        with _BUILDING:
            return super().model_rebuild(**options)


class Value(Deferred):
    """The base class of immutable pydantic models that are stored or passed between packages."""

    def changed(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class Record(Value):
    """A value that is stored as a JSON file of its own, with a format version."""

    format_version: int = FORMAT_VERSION


class DamagedError(ServiceError):
    """A stored record cannot be parsed."""


R = TypeVar("R", bound=Record)


def parse_record(kind: type[R], document: str | bytes, place: str) -> R:
    try:
        version = Record.model_validate_json(document).format_version
        if version > FORMAT_VERSION:
            raise ServiceError(
                f"{place} has format version {version}, and this Lakeweir reads up to "
                f"{FORMAT_VERSION}. Upgrade Lakeweir."
            )
        return kind.model_validate_json(document)
    except ValidationError as error:
        fault = error.errors()[0]
        where = "".join(f"{step}: " for step in fault["loc"])
        raise DamagedError(
            f"The control record {place} is damaged ({where}{fault['msg']}). "
            "Correct it, or restore it from a backup."
        ) from error


def read_entry(store: Store, entry: Entry, kind: type[R]) -> R:
    with store.open(entry) as file:
        return parse_record(kind, file.read().removeprefix(codecs.BOM_UTF8), entry.path)


def read_record(store: Store, path: str, kind: type[R]) -> R | None:
    return read_version(store, path, kind)[1]


def read_version(store: Store, path: str, kind: type[R]) -> tuple[Entry | None, R | None]:
    """Read a record with its version, trying again if a run replaces it meanwhile."""
    while entry := store.stat(path):
        with suppress(ChangedError):
            return entry, read_entry(store, entry, kind)
    return None, None


def read_records(
    store: Store, folder: str, kind: type[R], known: dict[Entry, R] | None = None
) -> list[R]:
    """Read a folder's records. `known` caches them by version, and gains those that are read."""
    known = {} if known is None else known
    records = []
    for entry in sorted(store.list(folder), key=lambda entry: entry.path):
        try:
            if entry not in known:
                known[entry] = read_entry(store, entry, kind)
            records.append(known[entry])
        except ChangedError:
            records += filter(None, [read_record(store, entry.path, kind)])
    return records


def create_record(store: Store, path: str, record: Record) -> bool:
    """Write a record unless its path is taken. Return whether it was written."""
    with drafted(store, path, document_of(record)) as draft:
        return draft.create()


def replace_record(store: Store, path: str, record: Record) -> None:
    refuse_if_newer(store, path)
    with drafted(store, path, document_of(record)) as draft:
        draft.replace()


def refuse_if_newer(store: Store, path: str) -> None:
    """Raise if a later release wrote this record. A damaged one may be written over."""
    with suppress(DamagedError):
        read_record(store, path, Record)


def replace_version(store: Store, path: str, record: Record, seen: Entry | None) -> Entry:
    """Overwrite a record only if it is still the version `seen`. Read it back to be sure."""
    with drafted(store, path, document := document_of(record)) as draft:
        if seen:
            draft.replace(seen)
        else:
            draft.create()
    if entry := store.stat(path):
        with store.open(entry) as file:
            if file.read() == document:
                return entry
    raise ChangedError(f"Somebody else has written {path} meanwhile. Try again.")


@contextmanager
def drafted(store: Store, path: str, content: bytes = b"") -> Iterator[Draft]:
    """Open a draft that is discarded unless the block publishes it."""
    draft = store.draft(path)
    try:
        draft.write(content)
        yield draft
    finally:
        draft.discard()


def document_of(record: Record) -> bytes:
    return record.model_dump_json(indent=2).encode() + b"\n"


def digest(*parts: object) -> str:
    """Return a short, stable hash of anything that can be written as JSON."""
    text = json.dumps(parts, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def safe_name(text: str) -> str:
    """Turn any text into a unique, safe path segment: `a/b` gives `a-b-<hash>`."""
    return f"{re.sub(r'[^A-Za-z0-9_-]+', '-', text).strip('-')[:40]}-{digest(text)}".lstrip("-")


def timed_name(now: datetime) -> str:
    """Return a unique name that sorts by time."""
    return f"{now:%Y%m%dT%H%M%S-%f}-{secrets.token_hex(3)}"
