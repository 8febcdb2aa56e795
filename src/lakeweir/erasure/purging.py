"""Check that a delivery may be purged, and destroy what the lake keeps of refused ones."""

from collections.abc import Iterable
from dataclasses import dataclass

from lakeweir.core.decisions import Signature
from lakeweir.core.errors import UsageError
from lakeweir.core.ports import Leases, Store
from lakeweir.core.records import read_records
from lakeweir.erasure.records import Purge
from lakeweir.ingest.ledger import (
    Accepted,
    Attempt,
    DeliveryDecision,
    Retirement,
    known_deliveries,
    story_of,
)
from lakeweir.periods import Close, read_pins


@dataclass(frozen=True)
class Purging:
    """A plan to purge one delivery, which can be described before it is carried out."""

    entity: str | None
    delivery: str
    accepted: Accepted | None
    in_landing: Retirement | None
    closes: list[str]
    """The closes that counted it, and so could no longer be built again."""

    @classmethod
    def of(cls, lake: Store, entity: str | None, delivery: str) -> "Purging":
        story = story_of(lake, entity, delivery)
        name = f"{story.entity or 'delivery'} {delivery}"
        known = [
            k for k in known_deliveries(lake, story.entity, delivery) if k.entity == story.entity
        ]
        waiting = any(not isinstance(each.record, Accepted) for each in known)
        accepted = story.accepted if story.retirement else None
        accepted = None if accepted and accepted.purged else accepted
        has_copies = any(any(lake.list(d.kept_in)) for d in story.decisions if d.kept_in)
        if not (accepted or waiting or has_copies):
            if story.accepted and not story.retirement:
                raise UsageError(
                    f"{name} is in use. Supersede it, or retire it with `weir delivery retire`, "
                    "and then purge it."
                )
            raise UsageError(f"Nothing is left of {name} but its record.")
        in_landing = Retirement.of(lake, story.entity, delivery) if waiting else None
        closes = [c.name for c in Close.read_all(lake) if accepted and _counted(lake, c, accepted)]
        return cls(story.entity, delivery, accepted, in_landing, closes)

    def carry_out(
        self, landing: Store, lake: Store, signature: Signature, leases: Leases | None
    ) -> Purge:
        """Take it out of landing and record the purge. The next run destroys what the lake has."""
        if retirement := self.in_landing:
            retirement.carry_out(landing, lake, retirement.decision(signature), leases, keep=False)
        names = {"entity": self.entity, "delivery": self.delivery}
        purge = Purge(**dict(signature), **names, accepted=self.accepted and self.accepted.path)
        purge.record(lake)
        return purge


def _counted(lake: Store, close: Close, accepted: Accepted) -> bool:
    pins = read_pins(lake, close)
    left_out = pins.decided[accepted.path].files if accepted.path in pins.decided else {}
    return accepted.path in pins.deliveries and len(left_out) < len(accepted.reading.sources)


def quoted_by_attempts(lake: Store, purges: Iterable[Purge]) -> set[str]:
    """Return what was said of these deliveries when they were refused, which may quote rows."""
    named = {purge.delivery for purge in purges}
    attempts = [each for each in read_records(lake, "attempts", Attempt) if each.delivery in named]
    return {text for a in attempts for text in (a.detail, *(hold.detail for hold in a.holds))}


def destroy_copies(lake: Store, purges: Iterable[Purge]) -> None:
    """Delete the files of refused deliveries that were retired before they were purged."""
    decisions = DeliveryDecision.read_all(lake)
    for purge in purges:
        for each in decisions:
            is_same = (each.delivery, each.entity) == (purge.delivery, purge.entity)
            if is_same and each.kept_in and each.decided_at <= purge.decided_at:
                for entry in list(lake.list(each.kept_in)):
                    lake.delete(entry)
