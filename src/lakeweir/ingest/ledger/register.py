"""Look up and retire deliveries, for `weir delivery list`, `show` and `retire`."""

from collections.abc import Iterable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from difflib import get_close_matches

from lakeweir.core.causes import Cause
from lakeweir.core.decisions import Signature
from lakeweir.core.errors import ServiceError, UsageError, suggest
from lakeweir.core.ports import ChangedError, Leases, Store
from lakeweir.core.records import Value
from lakeweir.ingest.ledger.batch import Batch
from lakeweir.ingest.ledger.decisions import (
    AUTOMATIC,
    DeliveryDecision,
    is_retired,
    retire_from_landing,
)
from lakeweir.ingest.ledger.held import read_holds
from lakeweir.ingest.ledger.hold import Hold, Stake, card_holds
from lakeweir.ingest.ledger.records import Accepted, Attempt, Ledger, OpenDelivery
from lakeweir.ingest.ledger.verification import verified_against
from lakeweir.ingest.status import Status

_Name = tuple[str | None, str]
STATUSES = (Status.ACCEPTED, Status.WAITING, Status.REJECTED, Status.HELD)


class Known(Value):
    """One line of `weir delivery list`: an accepted delivery, or one that is still in landing."""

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
    """The sender's figures that it matched. Empty if it was only counted, None if not accepted."""
    retirement: str | None = None
    is_purged: bool = False
    record: Accepted | OpenDelivery


class Story(Value):
    """Everything that is recorded about one delivery."""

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
            action = "retire" if decision.action == "set_aside" else decision.action
            events.append((decision.decided_at, action, detail))
        for again in self.accepted.rereadings if self.accepted else ():
            done = "rows replaced" if again.replaced_rows else "totals taken again"
            events += [(again.at, "read again", again.failure or done)] * (not again.dropped)
        for each in self.accepted.rewritten if self.accepted else ():
            hashes = f"SHA-256 {each.was} became {each.sha256}"
            events.append((each.at, "erased", f"values of {each.file}; {hashes}"))
        if purged := self.accepted and self.accepted.purged:
            events.append((purged.at, "purged", f"its files and {purged.rows:,} records are gone"))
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
            is_purged=a.purged is not None,
            record=a,
        )
        for a in batch.deliveries
    ]
    known += [Known(**dict(each.attempt), record=each) for each in ledger.open_deliveries()]
    wanted = (k for k in known if entity in (None, k.entity) and delivery in (None, k.delivery))
    return sorted(wanted, key=lambda each: each.recorded_at)


def look_up(lake: Store, entity: str | None, delivery: str) -> list[Known]:
    """Return the deliveries with this id, of which there is at least one, oldest first."""
    known = known_deliveries(lake)
    entity = _entity_of(entity, delivery, [(each.entity, each.delivery) for each in known])
    return [each for each in known if (each.entity, each.delivery) == (entity, delivery)]


def story_of(lake: Store, entity: str | None, delivery: str) -> Story:
    ledger = Ledger(lake)
    every = [*ledger.attempts(ledger.accepted()), *read_holds(lake).attempts]
    entity = _entity_of(entity, delivery, [(each.entity, each.delivery) for each in every])
    attempts = [a for a in every if (a.entity, a.delivery) == (entity, delivery)]
    known = [k for k in known_deliveries(lake, entity, delivery) if k.entity == entity]
    accepted = next((k.record for k in known if isinstance(k.record, Accepted)), None)
    decisions = DeliveryDecision.read_all(lake)
    return Story(
        entity=entity,
        delivery=delivery,
        sender=next((a.sender for a in attempts if a.sender), None),
        status=" and ".join(dict.fromkeys(k.status for k in known)) or "no longer in landing",
        retirement=next((k.retirement for k in known if k.retirement), None),
        verified_against=verified_against(accepted) if accepted else None,
        accepted=accepted,
        attempts=tuple(attempts),
        decisions=tuple(d for d in decisions if (d.entity, d.delivery) == (entity, delivery)),
    )


@dataclass(frozen=True)
class Retirement:
    """A plan to retire one delivery, which can be described before it is carried out."""

    entity: str | None
    delivery: str
    accepted: Accepted | None
    in_landing: tuple[OpenDelivery, ...]

    @classmethod
    def of(cls, lake: Store, entity: str | None, delivery: str) -> "Retirement":
        known = look_up(lake, entity, delivery)
        entity, records = known[0].entity, [each.record for each in known]
        in_landing = tuple(record for record in records if isinstance(record, OpenDelivery))
        if entity and not in_landing and is_retired(lake, entity, delivery):
            raise UsageError(f"{entity} {delivery} is retired already.")
        accepted = next((record for record in records if isinstance(record, Accepted)), None)
        return cls(entity, delivery, accepted, in_landing)

    @property
    def has_card_numbers(self) -> bool:
        if self.accepted and not self.in_landing:
            return bool(card_holds(self.accepted.reading.holds))
        return any(card_holds(each.attempt.holds) for each in self.in_landing)

    def describe(self) -> str:
        name = f"{self.entity or 'delivery'} {self.delivery}"
        if self.accepted and not self.in_landing:
            return f"retire {name} and its {self.accepted.reading.rows:,} records"
        stays = "; the accepted delivery with this id stays" if self.accepted else ""
        return f"retire the {self.in_landing[0].attempt.status} {name}{stays}"

    def decision(self, signature: Signature) -> DeliveryDecision:
        return DeliveryDecision(
            action="set_aside" if self.in_landing else "retire",
            entity=self.entity,
            delivery=self.delivery,
            **dict(signature),
        )

    def carry_out(
        self,
        landing: Store,
        lake: Store,
        decision: DeliveryDecision,
        leases: Leases | None = None,
        *,
        keep: bool = True,
    ) -> None:
        """Retire the delivery. `leases` keeps cloud handlers from accepting it meanwhile."""
        for delivery in self.in_landing:
            path = delivery.attempt.manifest_path
            with leases.hold(path) if leases else nullcontext(True) as is_held:
                if not is_held:
                    raise ServiceError(f"{path} is being verified. Try again when that is done.")
                retire_from_landing(landing, lake, delivery, decision, keep)
        if not self.in_landing:
            decision.record(lake)


def retire_automatically(
    landing: Store,
    lake: Store,
    delivery: OpenDelivery,
    reason: str,
    now: datetime,
    leases: Leases | None = None,
) -> None:
    retirement = Retirement(delivery.attempt.entity, delivery.attempt.delivery, None, (delivery,))
    signature = Signature(reason=reason, decided_by=AUTOMATIC, decided_at=now)
    retirement.carry_out(landing, lake, retirement.decision(signature), leases)


def retire_superseded(
    landing: Store, lake: Store, accepted: Iterable[Accepted], now: datetime
) -> None:
    """Retire each rejected or held delivery in landing whose correction has been accepted."""
    corrections = {(a.entity, a.manifest.supersedes): a for a in accepted if a.manifest.supersedes}
    for delivery in Ledger(lake).open_deliveries() if corrections else ():
        attempt = delivery.attempt
        correction = corrections.get((str(attempt.entity), attempt.delivery))
        if correction and attempt.status != Status.WAITING:
            with suppress(ChangedError, PermissionError):
                reason = f"{correction.delivery} supersedes it"
                retire_automatically(landing, lake, delivery, reason, now)


def _entity_of(entity: str | None, delivery: str, known: list[_Name]) -> str | None:
    """Find a delivery's entity. Its id is enough, unless two entities have that id."""
    candidates = [(owner, name) for owner, name in known if entity in (None, owner)]
    owners = {owner for owner, name in candidates if name == delivery}
    if not owners:
        ids = {name for _, name in candidates}
        hint = "`weir delivery list` shows those that a run has seen"
        if get_close_matches(delivery.lower(), map(str.lower, ids)):
            hint = suggest(delivery, ids)
        raise UsageError(f"No delivery {delivery!r}{f' of {entity}' if entity else ''}; {hint}")
    if len(owners) > 1:
        listed = " and ".join(sorted(map(str, owners)))
        raise UsageError(f"{listed} each have a delivery {delivery!r}. Name the entity too.")
    return owners.pop()
