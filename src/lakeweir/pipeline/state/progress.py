"""The warehouse's own record of what it has built, and from which deliveries."""

from collections.abc import Collection
from datetime import datetime
from typing import Self

from pydantic import Field

from lakeweir.core.ports import Warehouse
from lakeweir.core.records import Record, Value, digest, parse_record
from lakeweir.ingest.ledger import Accepted, Batch
from lakeweir.pipeline.state.identity import Identity
from lakeweir.pipeline.state.ledger_index import LedgerIndex
from lakeweir.pipeline.state.rows import TEXT, table_of

_PROGRESS, _BY_HAND = "batch.progress", "batch.built_by_hand"


def parts_of(accepted: Accepted) -> str:
    """Return a digest that changes whenever a delivery's rows in Bronze are replaced."""
    return digest([part.path for part in accepted.reading.parts])


class Seen(Value):
    """A delivery as it was when Silver was last built."""

    parts: str
    state: str

    @classmethod
    def of(cls, batch: Batch, accepted: Accepted) -> Self:
        return cls(parts=parts_of(accepted), state=batch.state_of(accepted))


class Progress(Record):
    """What has been built. It is kept in the warehouse, and so is lost with the tables."""

    inputs: str | None = None
    """A digest of all that the last finished run built from."""
    run_id: str | None = None
    as_of: datetime | None = None
    fingerprints: dict[str, str] = Field(default_factory=dict)
    """Each node's definition when it was built. A node without one is built from scratch."""
    behind: frozenset[str] = frozenset()
    """Nodes that have not succeeded since something upstream changed."""
    tables: dict[str, str] = Field(default_factory=dict)
    deliveries: dict[str, dict[str, Seen]] = Field(default_factory=dict)
    identities: dict[str, Identity] = Field(default_factory=dict)
    """Each entity's identifying rules, as they were when its Silver table was last built."""
    ledger_index: LedgerIndex | None = None

    def without(self, nodes: Collection[str]) -> "Progress":
        """Return the progress as if these nodes had never been built."""
        kept = {node: value for node, value in self.fingerprints.items() if node not in nodes}
        return self.changed(fingerprints=kept, inputs=None) if nodes else self


def read_progress(warehouse: Warehouse, tables: Collection[str]) -> Progress:
    if _PROGRESS not in tables or _BY_HAND not in tables:
        return Progress()
    rows = warehouse.query(
        f"select true as is_progress, record from {_PROGRESS} "
        f"union all select false, node from {_BY_HAND}"
    )
    (record,) = (row["record"] for row in rows if row["is_progress"])
    by_hand = {row["record"] for row in rows if not row["is_progress"]}
    return parse_record(Progress, record, _PROGRESS).without(by_hand)


def write_progress(warehouse: Warehouse, progress: Progress) -> None:
    warehouse.replace_table(_PROGRESS, table_of([[progress.model_dump_json()]], record=TEXT))


def forget_progress(warehouse: Warehouse) -> None:
    """Drop the progress, so that the warehouse can serve another lake."""
    if _PROGRESS in warehouse.tables():
        warehouse.drop(_PROGRESS)


def forget_hand_builds(warehouse: Warehouse) -> None:
    """Clear the list of models built by hand, once the saved progress reflects them."""
    warehouse.replace_table(_BY_HAND, table_of([], node=TEXT))
