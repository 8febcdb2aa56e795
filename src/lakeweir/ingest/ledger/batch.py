"""A batch: the fixed set of deliveries, decisions and holds that one run builds from."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Literal

from lakeweir.core.ports import Store
from lakeweir.core.records import digest
from lakeweir.ingest.ledger.decisions import DeliveryDecision, SourceRow, in_force
from lakeweir.ingest.ledger.held import Holds, read_holds
from lakeweir.ingest.ledger.records import Accepted, Ledger
from lakeweir.ingest.status import Status

_Name = tuple[str | None, str]


@dataclass(frozen=True)
class Batch:
    as_of: datetime
    deliveries: tuple[Accepted, ...]
    decisions: tuple[DeliveryDecision, ...]
    holds: Holds = field(default_factory=Holds)
    let_in: tuple[DeliveryDecision, ...] = ()
    """The releases that got a delivery past intake, including those that are undone."""

    @classmethod
    def read(cls, lake: Store, as_of: datetime) -> "Batch":
        deliveries, records = tuple(Ledger(lake).accepted()), DeliveryDecision.read_all(lake)
        let_in = tuple(each for each in records if each.was_in_landing)
        return cls(as_of, deliveries, tuple(in_force(records)), read_holds(lake), let_in)

    def of(self, entity: str) -> list[Accepted]:
        return [accepted for accepted in self.deliveries if accepted.entity == entity]

    def retirement(self, accepted: Accepted) -> str | None:
        """Why a delivery is out of use ("superseded by X", "retired by Y"), or None."""
        return self._retirements.get((accepted.entity, accepted.delivery))

    def is_held(self, accepted: Accepted) -> bool:
        return (accepted.entity, accepted.delivery) in self._held and not self.retirement(accepted)

    def counts(self, accepted: Accepted) -> bool:
        return not (self.retirement(accepted) or self.is_held(accepted))

    def left_out_as(
        self, accepted: Accepted, file: str
    ) -> Literal["retired", "held", "duplicate"] | None:
        """Why a whole file or sheet is left out of Silver, or None if it counts."""
        if not self.counts(accepted):
            return "held" if self.is_held(accepted) else "retired"
        return "duplicate" if (accepted.entity, accepted.delivery, file) in self._copies else None

    def resolved_rows(self, accepted: Accepted) -> list[SourceRow]:
        """The quarantined rows that people have resolved, except lines that are now skipped."""
        skipped = {s.name: {each.row for each in s.skipped_rows} for s in accepted.reading.sources}
        resolved = self._resolved.get((accepted.entity, accepted.delivery), ())
        rows = (r for r in resolved if r.file in skipped and r.row not in skipped[r.file])
        return sorted(rows, key=lambda row: (row.file, row.row))

    def has_decisions(self, accepted: Accepted) -> bool:
        """Whether a decision or a hold leaves out any of the delivery's rows."""
        files = (self.left_out_as(accepted, source.name) for source in accepted.reading.sources)
        return any(files) or bool(self.resolved_rows(accepted))

    def state_of(self, accepted: Accepted) -> str:
        """A digest that changes whenever Silver has to process the delivery's rows again."""
        fates = [self.left_out_as(accepted, source.name) for source in accepted.reading.sources]
        return digest(fates, self.resolved_rows(accepted))

    @cached_property
    def _retirements(self) -> dict[_Name, str]:
        # What a correction replaced does not come back when the correction is retired.
        void = set(self.holds.void)
        replaces = {(a.entity, a.delivery): a.manifest.supersedes for a in self.deliveries}
        superseded: dict[_Name, str] = {}
        for (entity, correction), earlier in replaces.items():
            while earlier and (entity, correction) not in void:
                superseded[entity, earlier] = f"superseded by {correction}"
                # The correction of a held one also replaces what that one was meant to.
                earlier = replaces.get((entity, earlier)) if (entity, earlier) in void else None
        return superseded | {
            (decision.entity, decision.delivery): f"retired by {decision.decided_by}"
            for decision in self.decisions
            if decision.action == "retire"
        }

    @cached_property
    def _held(self) -> set[_Name]:
        return {(a.entity, a.delivery) for a in self.holds.attempts if a.status == Status.HELD}

    @cached_property
    def _copies(self) -> set[tuple[str, str, str]]:
        return {(copy.entity, copy.delivery, copy.file) for copy in self.holds.copies}

    @cached_property
    def _resolved(self) -> dict[_Name, set[SourceRow]]:
        resolved: dict[_Name, set[SourceRow]] = defaultdict(set)
        for decision in self.decisions:
            resolved[decision.entity, decision.delivery].update(decision.rows)
        return resolved
