"""The base class for people's decisions, which are stored in the lake and never changed."""

from collections.abc import Sequence
from datetime import datetime
from typing import ClassVar, Self

from lakeweir.core import chain
from lakeweir.core.ports import Entry, Store
from lakeweir.core.records import Record, Value, document_of, read_records, timed_name

_FOLDERS = ("decisions", "break-decisions", "erasures")
"""Folders of the decisions that change figures. A new record starts a run, and must not be lost."""


def list_decisions(lake: Store) -> list[Entry]:
    return [entry for folder in _FOLDERS for entry in lake.list(folder)]


class Signature(Value):
    """Why a decision is taken, by whom, and when."""

    reason: str
    decided_by: str
    decided_at: datetime
    login: str | None = None
    """On a laptop, the account that ran the command. `decided_by` is then only what was typed."""
    object_id: str | None = None
    """In Azure, the id of the signed-in identity, which outlasts a change of its name."""

    def is_same_person(self, other: "Signature") -> bool:
        ours, theirs = (each.decided_by.casefold().split() for each in (self, other))
        return ours == theirs or (self.object_id is not None and self.object_id == other.object_id)


class Decision(Record, Signature):
    """A person's recorded choice. Each kind is a subclass, with a folder of its own in the lake."""

    folder: ClassVar[str]

    @classmethod
    def read_all(cls, lake: Store) -> list[Self]:
        """Read every decision of this kind, the oldest first."""
        return sorted(read_records(lake, cls.folder, cls), key=lambda each: each.decided_at)

    def record(self, lake: Store) -> None:
        record_all(lake, [self])

    def to_store(self, lake: Store) -> dict[str, bytes]:
        """Return the file that stores it, by path, or nothing if the lake says this already."""
        return {f"{self.folder}/{timed_name(self.decided_at)}.json": document_of(self)}


def record_all(lake: Store, decisions: Sequence[Decision]) -> None:
    """Record all of the decisions or none, and seal them in the hash chain."""

    def documents() -> dict[str, bytes]:
        return {path: text for each in decisions for path, text in each.to_store(lake).items()}

    if decisions:
        chain.append(lake, documents)
