"""The stored list of held deliveries, and the text that explains a hold to a person.

A delivery that contradicts the rules stays in landing. One that contradicts other deliveries is
in the ledger, and each run works out anew whether its rows count.
"""

import shlex
from collections.abc import Sequence

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Store
from lakeweir.core.records import Record, Value, read_record, replace_record
from lakeweir.ingest.ledger.hold import Amount, Hold, Stake, card_holds
from lakeweir.ingest.ledger.records import Attempt, Ledger, Reading
from lakeweir.ingest.status import NotAcceptedError, Status
from lakeweir.project.rules.entities import Entity

_PATH = "state/holds.json"
_MOST_SHOWN = 3


class HeldError(NotAcceptedError):
    def __init__(self, holds: Sequence[Hold], stake: Stake, prefix: str = "") -> None:
        super().__init__(holds[0].cause, prefix + describe(holds, stake))
        self.holds, self.stake = tuple(holds), stake


class Copy(Value):
    """An exact duplicate of an earlier file or sheet. Its rows are left out, so they count once."""

    entity: str
    delivery: str
    file: str
    hold: Hold
    """The hold that a release would lift, to count the file again."""


class Holds(Record):
    """The holds that the last build found on deliveries in the ledger."""

    attempts: tuple[Attempt, ...] = ()
    """One for each delivery: `held` if its rows do not count, `accepted` if they are in doubt."""
    copies: tuple[Copy, ...] = ()
    void: tuple[tuple[str, str], ...] = ()
    """The entity and id of each correction that replaces nothing, since it is or was held."""

    def save(self, lake: Store) -> None:
        replace_record(lake, _PATH, self)


def read_holds(lake: Store) -> Holds:
    return read_record(lake, _PATH, Holds) or Holds()


def open_attempts(lake: Store) -> list[Attempt]:
    """Every delivery that needs attention: those in landing, and then those in the ledger."""
    in_landing = (delivery.attempt for delivery in Ledger(lake).open_deliveries())
    return [*in_landing, *read_holds(lake).attempts]


def stake_of(entity: Entity, reading: Reading) -> Stake:
    if card_holds(reading.holds):
        return Stake(rows=reading.rows)  # A card number may have been added up as an amount.
    totals = (t for t in reading.totals if t.column in entity.amount_columns and t.sum)
    amounts = (Amount(column=t.column, currency=t.currency, sum=t.sum) for t in totals)
    return Stake(rows=reading.rows, amounts=tuple(amounts))


def refuse_card_numbers(entity: Entity, reading: Reading) -> None:
    """Hold a delivery with card numbers for that alone, since any other hold may quote one."""
    if holds := card_holds(reading.holds):
        raise HeldError(holds, stake_of(entity, reading))


def describe(holds: Sequence[Hold], stake: Stake) -> str:
    shown, hidden = holds[:_MOST_SHOWN], len(holds) - _MOST_SHOWN
    more = [f"{hidden:,} more like it are not shown."] if hidden > 0 else []
    details = (f"{hold.detail}." for hold in shown)
    remedies = dict.fromkeys(hold.remedy for hold in shown)
    return " ".join([*details, *more, *remedies, f"At stake: {stake}."])


def without_values(attempt: Attempt) -> str | None:
    """Describe a hold for mail and the report, without its detail, which may quote a row."""
    if not attempt.holds:
        return None
    hold = attempt.holds[0]
    place = f"See {hold.file}{f', row {hold.row}' if hold.row else ''}." if hold.file else ""
    other = f"It contradicts {hold.against}." if hold.against else ""
    # Advice on columns names them, and in a file without a header those are a record.
    remedy = "" if hold.cause == Cause.SCHEMA_DRIFT else hold.remedy
    return " ".join(filter(None, (place, other, remedy, f"At stake: {attempt.stake}.")))


def ways_out(attempt: Attempt) -> str:
    """Give the two commands that settle a hold: release and retire, or retire and purge."""
    names = f"{attempt.entity} {shlex.quote(attempt.delivery)} --reason TEXT"
    if card_holds(attempt.holds):
        return (
            "Supersede it with a delivery that has no card numbers, or run "
            f"`weir delivery retire {names}`. Either way the lake keeps its files, until "
            f"`weir delivery purge {names}` destroys them."
        )
    keeps = "loads it as it is" if attempt.status == Status.HELD else "keeps it as it is"
    return f"`weir delivery release {names}` {keeps}; `weir delivery retire {names}` leaves it out."
