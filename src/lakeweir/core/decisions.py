"""The base class for people's decisions, which are stored in the lake and never changed."""

from collections.abc import Sequence
from datetime import datetime
from typing import ClassVar, Self

from lakeweir.core.ports import Entry, Store
from lakeweir.core.records import Record, Value, create_record, read_records, timed_name

_FOLDERS = ("decisions", "break-decisions")
"""Folders of the decisions that change figures. A new record starts a run, and must not be lost."""


def list_decisions(lake: Store) -> list[Entry]:
    return [entry for folder in _FOLDERS for entry in lake.list(folder)]


class Signature(Value):
    """Why a decision is taken, by whom, and when."""

    reason: str
    decided_by: str
    decided_at: datetime


class Decision(Record, Signature):
    """A person's recorded choice. Each kind is a subclass, with a folder of its own in the lake."""

    folder: ClassVar[str]

    @classmethod
    def read_all(cls, lake: Store) -> list[Self]:
        """Read every decision of this kind, the oldest first."""
        return sorted(read_records(lake, cls.folder, cls), key=lambda each: each.decided_at)

    def record(self, lake: Store) -> None:
        create_record(lake, self._new_path(), self)

    def _new_path(self) -> str:
        return f"{self.folder}/{timed_name(self.decided_at)}.json"


def record_all(lake: Store, decisions: Sequence[Decision]) -> None:
    for decision in decisions:
        decision.record(lake)
