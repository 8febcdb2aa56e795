"""Deliveries as people ask about them: listed, told as a story, and retired."""

from collections.abc import Iterable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from lakeweir.core.causes import Cause
from lakeweir.core.errors import ServiceError, UsageError, suggest
from lakeweir.core.ports import ChangedError, Leases, Store
from lakeweir.core.records import Value
from lakeweir.ingest.ledger.batch import Batch
from lakeweir.ingest.ledger.decisions import DeliveryDecision, is_retired, set_aside
from lakeweir.ingest.ledger.held import read_holds
from lakeweir.ingest.ledger.hold import Hold, Stake
from lakeweir.ingest.ledger.records import Accepted, Attempt, Ledger, OpenDelivery
from lakeweir.ingest.ledger.verification import verified_against
from lakeweir.ingest.status import Status

STATUSES = (Status.ACCEPTED, Status.WAITING, Status.REJECTED, Status.HELD)


class Known(Value):
    """An accepted delivery, or one that is open in landing."""

    entity: str | None
    delivery: str
    sender: str | None = None
    status: Status
    cause: Cause | None
    detail: str
    holds: tuple[Hold, ...] = ()
    stake: Stake | None = None
    recorded_at: datetime
    rows: int | None = None
    verified_against: tuple[str, ...] | None = None
    """The sender's own figures. Empty if it was only counted, and None if it was not accepted."""
    retirement: str | None = None
    record: Accepted | OpenDelivery


class Story(Value):
    entity: str | None
    delivery: str
    sender: str | None
    status: str
    retirement: str | None
    verified_against: tuple[str, ...] | None
    accepted: Accepted | None
    attempts: tuple[Attempt, ...]
    decisions: tuple[DeliveryDecision, ...]

    def timeline(self, lake: str) -> list[tuple[datetime, str, str]]:
        events = [(a.recorded_at, f"{a.status} {a.cause or ''}", a.detail) for a in self.attempts]
        for decision in self.decisions:
            rows = f" ({len(decision.rows):,} rows)" if decision.rows else ""
            kept = f"; kept in {lake}/{decision.kept_in}" if decision.kept_in else ""
            detail = f"{decision.decided_by}: {decision.reason}{rows}{kept}"
            events.append((decision.decided_at, decision.action.replace("_", " "), detail))
        for again in self.accepted.rereadings if self.accepted else ():
            done = "rows replaced" if again.replaced_rows else "totals taken again"
            events.append((again.at, "read again", again.failure or done))
        return sorted(events)


def known_deliveries(
    lake: Store, entity: str | None = None, delivery: str | None = None
) -> list[Known]:
    ledger = Ledger(lake)
    batch = Batch.read(lake, datetime.now(UTC))
    in_doubt = {(attempt.entity, attempt.delivery): attempt for attempt in batch.holds.attempts}
    known = [
        Known(
            **dict(in_doubt.get((a.entity, a.delivery), a.attempt)),
            rows=a.reading.rows,
            verified_against=verified_against(a),
            retirement=batch.retirement(a),
            record=a,
        )
        for a in batch.deliveries
    ]
    known += [Known(**dict(each.attempt), record=each) for each in ledger.open_deliveries()]
    wanted = (k for k in known if entity in (None, k.entity) and delivery in (None, k.delivery))
    return sorted(wanted, key=lambda each: each.recorded_at)


def story_of(lake: Store, entity: str | None, delivery: str) -> Story:
    ledger = Ledger(lake)
    every = [*ledger.attempts(ledger.accepted()), *read_holds(lake).attempts]
    entity = entity_of(entity, delivery, [(attempt.entity, attempt.delivery) for attempt in every])
    attempts = [a for a in every if (a.entity, a.delivery) == (entity, delivery)]
    known = [k for k in known_deliveries(lake, entity, delivery) if k.entity == entity]
    accepted = next((k.record for k in known if isinstance(k.record, Accepted)), None)
    return Story(
        entity=entity,
        delivery=delivery,
        sender=next((a.sender for a in attempts if a.sender), None),
        status=" and ".join(dict.fromkeys(k.status for k in known)) or "no longer in landing",
        retirement=next((k.retirement for k in known if k.retirement), None),
        verified_against=verified_against(accepted) if accepted else None,
        accepted=accepted,
        attempts=tuple(attempts),
        decisions=tuple(
            d
            for d in DeliveryDecision.read_all(lake)
            if (d.entity, d.delivery) == (entity, delivery)
        ),
    )


@dataclass(frozen=True)
class Retirement:
    """What `weir delivery retire` would do."""

    entity: str | None
    delivery: str
    accepted: Accepted | None
    in_landing: tuple[OpenDelivery, ...]

    @classmethod
    def of(cls, lake: Store, entity: str | None, delivery: str) -> "Retirement":
        known = known_deliveries(lake)
        entity = entity_of(entity, delivery, [(each.entity, each.delivery) for each in known])
        records = [k.record for k in known if (k.entity, k.delivery) == (entity, delivery)]
        in_landing = tuple(record for record in records if isinstance(record, OpenDelivery))
        if entity and not in_landing and is_retired(lake, entity, delivery):
            raise UsageError(f"{entity} {delivery} is retired already.")
        accepted = next((record for record in records if isinstance(record, Accepted)), None)
        return cls(entity, delivery, accepted, in_landing)

    def describe(self) -> str:
        name = f"{self.entity or 'delivery'} {self.delivery}"
        if self.accepted and not self.in_landing:
            return f"retire {name} and its {self.accepted.reading.rows:,} records"
        stays = "; the accepted delivery with this id stays" if self.accepted else ""
        return f"set aside the {self.in_landing[0].attempt.status} {name}{stays}"

    def decision(self, reason: str, who: str, when: datetime) -> DeliveryDecision:
        return DeliveryDecision(
            action="set_aside" if self.in_landing else "retire",
            entity=self.entity,
            delivery=self.delivery,
            reason=reason,
            decided_by=who,
            decided_at=when,
        )

    def carry_out(
        self, landing: Store, lake: Store, decision: DeliveryDecision, leases: Leases | None = None
    ) -> None:
        """Where handlers are at work, `leases` keeps them from accepting it meanwhile."""
        for delivery in self.in_landing:
            path = delivery.attempt.manifest_path
            with leases.hold(path) if leases else nullcontext(True) as is_held:
                if not is_held:
                    raise ServiceError(f"{path} is being verified. Try again when that is done.")
                set_aside(landing, lake, delivery, decision)
        if not self.in_landing:
            decision.record(lake)


def set_aside_superseded(
    landing: Store, lake: Store, accepted: Iterable[Accepted], now: datetime
) -> None:
    """A rejected or held delivery needs no one's attention once its correction has come."""
    corrections = {(a.entity, a.manifest.supersedes): a for a in accepted if a.manifest.supersedes}
    ledger = Ledger(lake)
    for delivery in ledger.open_deliveries() if corrections else ():
        attempt = delivery.attempt
        correction = corrections.get((str(attempt.entity), attempt.delivery))
        if correction and attempt.status != Status.WAITING:
            retirement = Retirement(attempt.entity, attempt.delivery, None, (delivery,))
            decision = retirement.decision(f"{correction.delivery} supersedes it", "weir", now)
            with suppress(ChangedError, PermissionError):
                retirement.carry_out(landing, lake, decision)


def entity_of(entity: str | None, delivery: str, names: list[tuple[str | None, str]]) -> str | None:
    """An id is enough to name a delivery, unless two entities have it."""
    candidates = [(owner, name) for owner, name in names if entity in (None, owner)]
    owners = {owner for owner, name in candidates if name == delivery}
    if not owners:
        near = suggest(delivery, {name for _, name in candidates})
        hint = (
            near if near.endswith("?") else "`weir delivery list` shows those that a run has seen"
        )
        raise UsageError(f"No delivery {delivery!r}{f' of {entity}' if entity else ''}; {hint}")
    if len(owners) > 1:
        listed = " and ".join(sorted(map(str, owners)))
        raise UsageError(f"{listed} each have a delivery {delivery!r}. Name the entity too.")
    return owners.pop()
