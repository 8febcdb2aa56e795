"""A one-record summary of the ledger, from which the sweep finds overdue deliveries."""

from collections.abc import Iterable
from datetime import datetime

from pydantic import Field

from lakeweir.core.ports import Store
from lakeweir.core.records import Record, Value, read_record, replace_record
from lakeweir.ingest.ledger import (
    LEDGER,
    RETIRED,
    Accepted,
    Attempt,
    Batch,
    DeliveryDecision,
    Holds,
    Renames,
    in_force,
)
from lakeweir.ingest.manifest import Manifest

LEDGER_SUMMARY = "state/abstract.json"


class Heading(Value):
    """The few fields of an accepted delivery that say which day it counts for."""

    entity: str
    delivery: str
    as_of: datetime | None
    supersedes: str | None
    fingerprint: str | None
    sender: str | None = None

    @classmethod
    def of(cls, accepted: Accepted) -> "Heading":
        recorded = {"as_of": accepted.as_of, "sender": accepted.attempt.sender}
        return cls.model_validate(dict(accepted.manifest) | recorded)

    def as_accepted(self) -> Accepted:
        """Return an `Accepted` that has only these fields. Reading any other is an error."""
        return Accepted.model_construct(  # type: ignore[call-arg]
            manifest=Manifest.model_construct(**dict(self)),
            as_of=self.as_of,
            attempt=Attempt.model_construct(sender=self.sender),  # type: ignore[call-arg]
        )


class LedgerSummary(Record):
    """Accepted deliveries, retirements and their undos, each by the path of its record."""

    headings: dict[str, Heading] = Field(default_factory=dict)
    retirements: dict[str, DeliveryDecision] = Field(default_factory=dict)

    def batch(self, as_of: datetime, renames: Renames, holds: Holds) -> Batch:
        headings = renames.apply(heading for _, heading in sorted(self.headings.items()))
        deliveries = (heading.as_accepted() for heading in headings)
        retirements = in_force(renames.apply(self.retirements.values()))
        return Batch(as_of, tuple(deliveries), tuple(retirements), holds)


def read_ledger_summary(lake: Store, pending: Iterable[str] | None = None) -> LedgerSummary:
    """Return the stored summary, updated from the ledger or, if given, from the `pending` paths."""
    stored = read_record(lake, LEDGER_SUMMARY, LedgerSummary)
    if stored is None or pending is None:
        stored, paths = stored or LedgerSummary(), {entry.path for entry in lake.list(LEDGER)}
    else:
        paths = {*stored.headings, *pending}
    headings = {path: stored.headings.get(path) or _heading(lake, path) for path in sorted(paths)}
    retirements = {
        entry.path: stored.retirements.get(entry.path)
        or read_record(lake, entry.path, DeliveryDecision)
        for entry in lake.list(RETIRED)
    }
    return LedgerSummary(
        headings={path: each for path, each in headings.items() if each},
        retirements={path: each for path, each in retirements.items() if each},
    )


def refresh_ledger_summary(lake: Store) -> LedgerSummary:
    """Update and store the summary. Call it before deleting pending notes, so none is missed."""
    replace_record(lake, LEDGER_SUMMARY, summary := read_ledger_summary(lake))
    return summary


def _heading(lake: Store, path: str) -> Heading | None:
    accepted = read_record(lake, path, Accepted)
    return Heading.of(accepted) if accepted else None
