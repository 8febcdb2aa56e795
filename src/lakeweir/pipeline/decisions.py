"""Every kind of decision as one list, and how to undo or approve one, for `weir decision`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from lakeweir.core.decisions import Signature, record_all
from lakeweir.core.errors import UsageError
from lakeweir.core.ports import Store
from lakeweir.core.records import read_records
from lakeweir.erasure import Erasure, Lifted, Purge
from lakeweir.ingest.ledger import DeliveryDecision, Undoing
from lakeweir.periods import Acknowledgement, Close
from lakeweir.pipeline.state.confirmations import Confirmation
from lakeweir.reconcile.matching import (
    BreakDecision,
    approval_of,
    read_applied,
    waiting,
    withdrawal_of,
)

OfErasure = Erasure | Lifted | Purge
AnyDecision = DeliveryDecision | BreakDecision | Confirmation | Close | Acknowledgement | OfErasure
State = Literal["in force", "waiting", "lapsed", "undone"]
_KINDS = {"set_aside": "retire", "accept": "write-off", "withdraw": "undo", "approve": "approval"}
_SHORTEST_ID = 4


@dataclass(frozen=True)
class Listed:
    """A decision, and what has become of it."""

    decision: AnyDecision
    state: State
    later: tuple[AnyDecision, ...]
    """The approvals and undos that name it."""

    @property
    def kind(self) -> str:
        return kind_of(self.decision)


def kind_of(decision: AnyDecision) -> str:
    if isinstance(decision, DeliveryDecision | BreakDecision):
        return _KINDS.get(decision.action, decision.action)
    return "undo" if isinstance(decision, Lifted) else type(decision).__name__.lower()


def read_decisions(lake: Store) -> list[Listed]:
    """Return every decision, the oldest first, under the names that it was stored with."""
    of_breaks = BreakDecision.read_all(lake)
    of_deliveries = read_records(lake, DeliveryDecision.folder, DeliveryDecision)
    stored: list[AnyDecision] = [*of_deliveries, *of_breaks, *Confirmation.read_all(lake)]
    stored += [*Close.read_all(lake), *Acknowledgement.read_all(lake)]
    stored += [*Erasure.read_all(lake), *Lifted.read_all(lake), *Purge.read_all(lake)]
    by_id = {each.id: each for each in sorted(stored, key=lambda each: each.decided_at)}
    later: dict[str, list[AnyDecision]] = {}
    for each in by_id.values():
        for id_ in named_by(each):
            later.setdefault(id_, []).append(each)
    states: dict[str, State] = {each.id: "waiting" for each in waiting(of_breaks)}
    applied = read_applied(lake, of_breaks)
    states |= {each.decision.id: "lapsed" for each in applied if each.applies is False}
    states |= {id_: "undone" for id_, own in later.items() if "undo" in map(kind_of, own)}
    return [
        Listed(each, states.get(id_, "in force"), tuple(later.get(id_, ())))
        for id_, each in by_id.items()
    ]


def named_by(decision: AnyDecision) -> tuple[str, ...]:
    """Return the ids of the decisions that an undo or an approval is about."""
    if isinstance(decision, BreakDecision):
        return (*decision.withdraws, *decision.approves)
    return (
        (decision.undoes,)
        if isinstance(decision, DeliveryDecision | Lifted) and decision.undoes
        else ()
    )


def find_decisions(listed: Sequence[Listed], ids: Sequence[str]) -> list[Listed]:
    """Return the decisions with these ids. The start of an id is enough, if no other has it."""
    found: dict[str, Listed] = {}
    for id_ in ids:
        start = id_.strip().lower()
        if len(start) < _SHORTEST_ID:
            raise UsageError(f"Give at least the first {_SHORTEST_ID} characters of an id: {id_!r}")
        alike = {each.decision.id: each for each in listed if each.decision.id.startswith(start)}
        if not alike:
            raise UsageError(f"No decision {id_!r}. `weir decision list` shows them all.")
        if len(alike) > 1:
            raise UsageError(f"{id_!r} could be {' or '.join(alike)}. Give more of the id.")
        found |= alike
    return list(found.values())


@dataclass(frozen=True)
class Undo:
    """A plan to undo decisions, which can be described before it is carried out."""

    undone: list[Listed]
    records: list[DeliveryDecision | BreakDecision | Lifted]
    of_deliveries: Undoing

    @classmethod
    def of(cls, listed: Sequence[Listed], named: Sequence[Listed], signature: Signature) -> "Undo":
        for each in named:
            _require_undoable(each, listed)
        ids = {id_ for each in named for id_ in _with_companions(each.decision, listed)}
        undone = [each for each in listed if each.decision.id in ids and each.state != "undone"]
        decisions = [each.decision for each in undone]
        undoing = Undoing([each for each in decisions if isinstance(each, DeliveryDecision)])
        of_breaks = (each for each in decisions if isinstance(each, BreakDecision))
        withdrawals = (withdrawal_of([each], signature) for each in of_breaks)
        lifted = (
            Lifted(**dict(signature), undoes=d.id) for d in decisions if isinstance(d, Erasure)
        )
        return cls(undone, [*undoing.records(signature), *withdrawals, *lifted], undoing)

    def carry_out(self, landing: Store, lake: Store) -> None:
        with self.of_deliveries.carried_out(landing, lake):
            record_all(lake, self.records)


def approvals(named: Sequence[Listed], signature: Signature) -> list[BreakDecision]:
    """Return an approval for each decision, or raise if one cannot be approved by this person."""
    found = []
    for each in named:
        decision = each.decision
        if each.state != "waiting" or not isinstance(decision, BreakDecision):
            raise UsageError(f"{decision.id} is {each.state}, and waits for no approval.")
        found.append(approval_of(decision, signature))
    return found


def _require_undoable(named: Listed, listed: Sequence[Listed]) -> None:
    decision = named.decision
    if named.state == "undone":
        raise UsageError(f"{decision.id} is undone already.")
    if named.kind == "undo":
        raise UsageError(f"{decision.id} is itself an undo. Take the first decision again instead.")
    purged = {
        (e.decision.entity, e.decision.delivery) for e in listed if isinstance(e.decision, Purge)
    }
    if (
        isinstance(decision, Purge | DeliveryDecision)
        and named.kind in ("purge", "retire")
        and (decision.entity, decision.delivery) in purged
    ):
        raise UsageError(f"{decision.subject} has been purged. Deliver it again under a new id.")
    if isinstance(decision, Close | Acknowledgement):
        raise UsageError(
            f"{decision.id} is part of what was reported, so it cannot be undone. "
            "`weir close MONTH` makes a new version."
        )
    if isinstance(decision, Confirmation):
        raise UsageError(
            f"{decision.id} confirmed a loss that a run has carried out, so it cannot be undone. "
            "Put the earlier rules back, or deliver the lost files again."
        )


def _with_companions(decision: AnyDecision, listed: Sequence[Listed]) -> Iterator[str]:
    """Yield a decision's id, and those of the others that would keep its effect alive."""
    yield decision.id
    for other in (each.decision for each in listed):
        if isinstance(decision, BreakDecision) and isinstance(other, BreakDecision):
            if other.keys[:1] and other.keys[0] in decision.keys and other.repeats(decision):
                yield other.id
        elif (kind_of(decision), kind_of(other)) == ("release", "resolve") and (
            (other.decided_at, other.decided_by) == (decision.decided_at, decision.decided_by)
        ):
            yield other.id  # A release retires the rows that contradict its delivery.
