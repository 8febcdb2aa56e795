"""The record of what an Azure environment's job has loaded, written after each batch."""

from datetime import datetime

from lakeweir.core.records import Record

LOADED = "state/loaded.json"


class Loaded(Record):
    generation: int | None = None
    records: frozenset[str] = frozenset()
    """The paths of the ledger's records, and of the decisions, that the tables reflect."""
    project: str | None = None
    """The `project_version` that the job was deployed with."""
    whole_ladder_at: datetime | None = None
