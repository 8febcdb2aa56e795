"""The working state of the checks across one entity's deliveries: which are held, and why."""

from collections import defaultdict
from dataclasses import replace

from lakeweir.ingest.ledger import (
    Accepted,
    Attempt,
    Batch,
    Copy,
    DeliveryDecision,
    Hold,
    Holds,
    describe,
    stake_of,
    unreleased,
)
from lakeweir.ingest.status import Status
from lakeweir.pipeline.holds.typed import TypedRows


class Neighbours:
    def __init__(self, rows: TypedRows, batch: Batch) -> None:
        self.name, self.entity, self.rows = rows.name, rows.entity, rows
        self.deliveries = {accepted.delivery: accepted for accepted in batch.of(self.name)}
        self.decisions: dict[str, list[DeliveryDecision]] = defaultdict(list)
        for decision in (each for each in batch.decisions if each.entity == self.name):
            self.decisions[decision.delivery].append(decision)
        self.held: set[str] = set()
        self.copies: list[Copy] = []
        self._batch = replace(batch, deliveries=tuple(self.deliveries.values()))
        self._holds: dict[str, dict[Hold, None]] = defaultdict(dict)

    def counted(self) -> list[Accepted]:
        """Return the deliveries that count, given the holds that have been placed so far."""
        return [accepted for accepted in self._unretired() if accepted.delivery not in self.held]

    def was_decided(self, action: str, delivery: str) -> bool:
        return any(decision.action == action for decision in self.decisions[delivery])

    def is_released(self, accepted: Accepted, hold: Hold) -> bool:
        return not unreleased([hold], accepted.manifest, self.decisions[accepted.delivery])

    def let_in(self) -> list[Accepted]:
        released = {each.delivery for each in self._batch.let_in if each.entity == self.name}
        return [accepted for name, accepted in self.deliveries.items() if name in released]

    def was_let_in(self, accepted: Accepted, hold: Hold) -> bool:
        """Tell whether intake accepted the delivery only because this hold had been released."""
        return not unreleased([hold], accepted.manifest, self._batch.let_in)

    def report(self, accepted: Accepted, hold: Hold) -> bool:
        """Report a hold as a problem, but let the rows count. Return False if it was released."""
        if self.is_released(accepted, hold):
            return False
        self._holds[accepted.delivery][hold] = None
        return True

    def hold(self, accepted: Accepted, hold: Hold) -> bool:
        """Report a hold and keep the delivery's rows out. Return whether they stop counting."""
        is_held = self.report(accepted, hold) and not accepted.predates_holds
        if is_held:
            self.held.add(accepted.delivery)
        return is_held

    @property
    def void(self) -> tuple[tuple[str, str], ...]:
        corrections = (name for name in self.held if self.deliveries[name].manifest.supersedes)
        return tuple((self.name, name) for name in sorted(corrections))

    def attempts(self) -> list[Attempt]:
        return [self._attempt(each) for each in self._unretired() if self._holds[each.delivery]]

    def _unretired(self) -> list[Accepted]:
        batch = replace(self._batch, holds=Holds(void=self.void))
        return [accepted for accepted in batch.deliveries if not batch.retirement(accepted)]

    def _attempt(self, accepted: Accepted) -> Attempt:
        holds, stake = (*self._holds[accepted.delivery],), stake_of(self.entity, accepted.reading)
        return accepted.attempt.changed(
            entity=self.name,
            status=Status.HELD if accepted.delivery in self.held else Status.ACCEPTED,
            cause=holds[0].cause,
            detail=describe(holds, stake),
            holds=holds,
            stake=stake,
        )
