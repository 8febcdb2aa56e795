"""The `weir delivery release` command, which records a decision to load a held delivery as is."""

from dataclasses import dataclass, replace
from operator import attrgetter

from lakeweir.core.causes import Cause
from lakeweir.core.decisions import Signature, record_all
from lakeweir.core.errors import UsageError
from lakeweir.core.ports import Store
from lakeweir.ingest.ledger.decisions import DeliveryDecision
from lakeweir.ingest.ledger.held import read_holds
from lakeweir.ingest.ledger.hold import Hold, card_holds
from lakeweir.ingest.ledger.records import Ledger, OpenDelivery
from lakeweir.ingest.ledger.register import look_up


@dataclass(frozen=True)
class _Lifted:
    delivery: str
    content: str | None
    holds: tuple[Hold, ...]
    in_landing: OpenDelivery | None = None


@dataclass(frozen=True)
class Release:
    entity: str
    lifted: tuple[_Lifted, ...]

    @classmethod
    def of(cls, lake: Store, entity: str | None, delivery: str) -> "Release":
        named = look_up(lake, entity, delivery)
        entity = named[0].entity
        in_landing = [
            _Lifted(delivery, each.content, each.attempt.holds, each)
            for each in (each.record for each in named)
            if isinstance(each, OpenDelivery) and each.attempt.holds
        ]
        # Where several were sent under one id, the latest is meant.
        lifted = in_landing[-1:] or _in_ledger(lake, str(entity), delivery)
        if not lifted:
            state = "retired" if named[-1].retirement else named[-1].status
            raise UsageError(f"{entity} {delivery} is {state}, and nothing holds it.")
        cards = card_holds(hold for each in lifted for hold in each.holds)
        lifted = [
            replace(each, holds=others)
            for each in lifted
            if (others := tuple(hold for hold in each.holds if hold not in cards))
        ]
        if not lifted:
            raise UsageError(f"{cards[0].detail}, which no release lets in. {cards[0].remedy}")
        return cls(str(entity), tuple(lifted))

    @property
    def settles_conflicts(self) -> bool:
        holds = (hold for each in self.lifted for hold in each.holds)
        return any(hold.cause == Cause.CONFLICTING_EXPORT for hold in holds)

    def describe(self) -> str:
        names = ", ".join(each.delivery for each in self.lifted)
        causes = dict.fromkeys(hold.cause for each in self.lifted for hold in each.holds)
        return f"count every row of {self.entity} {names}, in spite of {' and '.join(causes)}"

    def decisions(self, signature: Signature) -> list[DeliveryDecision]:
        return [
            DeliveryDecision(
                action="release",
                entity=self.entity,
                delivery=each.delivery,
                content=each.content,
                holds=tuple(sorted({hold.identity for hold in each.holds})),
                was_in_landing=each.in_landing is not None,
                **dict(signature),
            )
            for each in self.lifted
        ]

    def carry_out(self, lake: Store, decisions: list[DeliveryDecision]) -> None:
        """Record the decisions, except for any that are recorded already."""
        identity = attrgetter("entity", "delivery", "content", "holds", "rows")
        recorded = set(map(identity, DeliveryDecision.read_in_force(lake)))
        self._reopen(lake)  # In case of a kill just after the record.
        record_all(lake, [each for each in decisions if identity(each) not in recorded])
        self._reopen(lake)  # In case it was verified meanwhile.

    def _reopen(self, lake: Store) -> None:
        for waiting in filter(None, (each.in_landing for each in self.lifted)):
            Ledger(lake).keep_open(waiting.changed(rules=None))  # So that it is verified again.


def _in_ledger(lake: Store, entity: str, delivery: str) -> list[_Lifted]:
    """Return the holds to lift: the delivery's own or, if it has none, those it causes."""
    state = read_holds(lake)
    found = [(a.delivery, hold) for a in state.attempts if a.entity == entity for hold in a.holds]
    found += [(copy.delivery, copy.hold) for copy in state.copies if copy.entity == entity]
    own = [(name, hold) for name, hold in found if name == delivery]
    meant = own or [(name, hold) for name, hold in found if hold.against == delivery]
    return [
        _Lifted(name, accepted.manifest.content, tuple(hold for of, hold in meant if of == name))
        for name in dict(meant)
        if (accepted := Ledger(lake).find(entity, name))
    ]
