"""The records that the launcher and the job exchange: orders, launches and receipts."""

from datetime import datetime
from typing import Literal

from lakeweir.core.ports import Store
from lakeweir.core.records import Record, Value, read_record
from lakeweir.guard.generation import Generation
from lakeweir.ingest.ledger import Attempt
from lakeweir.pipeline.closing import Closed, Closing
from lakeweir.pipeline.state import Confirmation, Shortfall
from lakeweir.transform.catalog import Applied
from lakeweir.transform.results import Step

LAUNCHES = "state/launches.json"
RECEIPT = "state/receipt.json"
Task = Literal["load", "reconcile", "export", "catalog", "close"]


class Order(Value):
    """Instructions for one run of the job. They are stored in the lake, and found by a token."""

    task: Task = "load"
    full_refresh: bool = False
    as_of: datetime | None = None
    confirmation: Confirmation | None = None
    closing: Closing | None = None
    smoke: str | None = None
    """The id of a smoke test whose lake to load, in place of the project's."""

    @property
    def loads_the_project(self) -> bool:
        return self.task == "load" and self.smoke is None


class Launch(Value):
    token: str
    """The run's idempotency token, stored first so that a retry cannot start a second run."""
    order: Order
    at: datetime
    run_id: int | None = None


class Launches(Record):
    generation: int | None = None
    current: Launch | None = None
    launched_at: datetime | None = None
    """When the last run that loaded was launched."""
    failures: int = 0
    retry_at: datetime | None = None
    failure: str = ""
    silent_since: datetime | None = None

    @classmethod
    def of(cls, lake: Store, generation: Generation | None) -> "Launches":
        """Read a workspace's launches. A new workspace starts with no runs and no failures."""
        launches, number = read_launches(lake), generation.number if generation else None
        return launches if generation and launches.generation == number else cls(generation=number)

    def ended(self) -> "Launches":
        return Launches(generation=self.generation, launched_at=self.launched_at)


class Receipt(Record):
    """The job's record of a finished run. A run without one counts as failed."""

    token: str
    run_id: str | None = None
    attempts: tuple[Attempt, ...] = ()
    strays: tuple[str, ...] = ()
    built: tuple[Step, ...] = ()
    is_capped: bool = False
    """True if the batch hit its row limit, and left some of the backlog to the next run."""
    has_exported: bool = False
    applied: Applied | None = None
    closed: Closed | None = None
    refusal: str | None = None
    """Why a period could not be closed at all."""
    shortfall: Shortfall | None = None
    """The records missing from the lake, if that kept the job from doing anything."""


def read_launches(lake: Store) -> Launches:
    return read_record(lake, LAUNCHES, Launches) or Launches()


def read_order(lake: Store, token: str) -> Order:
    """Return the order for this token, or a plain load for a run that was started by hand."""
    current = read_launches(lake).current
    return current.order if current and current.token == token else Order()


def read_receipt(lake: Store, token: str) -> Receipt | None:
    receipt = read_record(lake, RECEIPT, Receipt)
    return receipt if receipt and receipt.token == token else None
