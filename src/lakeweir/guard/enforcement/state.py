"""The stored state of the kill switch and of the teardown."""

from datetime import date, datetime
from typing import Any, Literal, Self

from pydantic import Field

from lakeweir.core.records import Exact, Record, Value
from lakeweir.guard.generation import Generation
from lakeweir.guard.months import when
from lakeweir.guard.ports import Compute, Controls, Definition, Kind
from lakeweir.guard.rule.actions import StoredOutbox
from lakeweir.guard.storage import Memory
from lakeweir.outputs.alerts import Outbox

SWITCH = "guard/switch.json"
TEARDOWN = "guard/teardown.json"
NOT_DELETED = "was not deleted"


class Latch(Value):
    """A kill that is in force. Only `weir guard resume` lifts it."""

    at: datetime
    reason: str
    stopped: frozenset[str] = frozenset()
    """Keys of the compute that was seen stopped. If any runs again, somebody restarted it."""
    locked_at: datetime | None = None
    """When the warehouses' grants were first removed. A later query means that did not work."""
    unstoppable: tuple[str, ...] = ()
    """The compute that the guard cannot stop, each named with its hourly cost."""


class _Saved(Value):
    kind: Kind
    id: str
    name: str

    @classmethod
    def of(cls, compute: Compute, **saved: Any) -> Self:
        return cls(kind=compute.kind, id=compute.id, name=compute.name, **saved)

    @property
    def compute(self) -> Compute:
        return Compute(self.kind, self.id, self.name)


class Original(_Saved):
    was: Controls


class Deleted(_Saved):
    definition: Definition


class Allowance(Value):
    """A budget that a person has raised, up to the end of a day in UTC."""

    monthly: Exact
    until: date


class Switch(Record):
    latch: Latch | None = None
    originals: dict[str, Original] = Field(default_factory=dict)
    """Each resource's settings from before the kill, kept until they are restored."""
    deleted: dict[str, Deleted] = Field(default_factory=dict)
    """The definitions of deleted resources, saved first so that a resume can recreate them."""
    doubted: dict[str, Original] = Field(default_factory=dict)
    """Setting changes that a tick began but never confirmed. They may land after a resume."""
    doubted_at: datetime | None = None
    generation: int | None = None
    trouble: tuple[str, ...] = ()
    """The failures of the last attempt to stop or restore compute."""
    trouble_since: datetime | None = None
    allowance: Allowance | None = None
    outbox: StoredOutbox = Outbox()

    @property
    def is_at_rest(self) -> bool:
        return not (self.latch or self.originals or self.deleted or self.doubted or self.trouble)

    @property
    def gone(self) -> list[Deleted]:
        """What the kill switch has deleted, without the deletions that failed."""
        failed = {each.partition(f" {NOT_DELETED}: ")[0] for each in self.trouble}
        return [each for each in self.deleted.values() if str(each.compute) not in failed]

    def for_generation(self, generation: Generation | None) -> "Switch":
        """Return the switch for this workspace, dropping changes made to an earlier workspace."""
        number = generation.number if generation else None
        if number == self.generation:
            return self
        latch = self.latch and Latch(at=self.latch.at, reason=self.latch.reason)
        return Switch(latch=latch, generation=number, allowance=self.allowance, outbox=self.outbox)


class Order(Value):
    """An order to tear down one generation. Any change to the generation record voids it."""

    generation: Generation
    cause: Literal["trial", "budget", "person"]
    reason: str
    at: datetime
    is_workspace_gone: bool = False


class Teardowns(Record):
    order: Order | None = None
    bill_reached: dict[str, str | None] = Field(default_factory=dict)
    """By month and budget, the workspace to delete: the one there when the bill hit the budget."""
    failing_since: datetime | None = None
    failure: str = ""
    outbox: StoredOutbox = Outbox()

    def order_for(self, generation: Generation | None) -> Order | None:
        return self.order if self.order and self.order.generation == generation else None


_UNTOUCHED, _NONE_YET = Switch(), Teardowns()


def read_switch(memory: Memory) -> Switch:
    return memory.read(SWITCH, Switch) or _UNTOUCHED


def read_teardowns(memory: Memory) -> Teardowns:
    return memory.read(TEARDOWN, Teardowns) or _NONE_YET


def why_nothing_may_start(memory: Memory, generation: Generation | None) -> str | None:
    switch = read_switch(memory).for_generation(generation)
    if latch := switch.latch:
        return (
            f"The kill switch has held since {when(latch.at)}: {latch.reason}. "
            "`weir guard resume` lifts it."
        )
    if generation and f"{Kind.JOB}/{generation.job_id}" in switch.originals:
        return "The job's settings are not restored yet. `weir guard status` says why."
    if generation and f"{Kind.WAREHOUSE}/{generation.warehouse_id}" in switch.deleted:
        return "The warehouse has not been made again yet. `weir guard status` says why."
    if order := read_teardowns(memory).order_for(generation):
        return f"The workspace is being torn down: {order.reason}."
    return None
