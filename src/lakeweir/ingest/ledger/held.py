"""Which deliveries are held, and what is said of each.

One that contradicts the rules by itself stays in landing. One that contradicts its neighbours is
in the ledger, and each run works out anew whether its rows count.
"""

import shlex
from collections.abc import Sequence

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Store
from lakeweir.core.records import Record, Value, read_record, replace_record
from lakeweir.ingest.ledger.hold import Amount, Hold, Stake
from lakeweir.ingest.ledger.records import Attempt, Ledger, Reading
from lakeweir.ingest.status import NotAcceptedError, Status
from lakeweir.project.rules.entities import Entity

_PATH = "state/holds.json"
_MOST_TOLD = 3


class HeldError(NotAcceptedError):
    def __init__(self, holds: Sequence[Hold], stake: Stake, prefix: str = "") -> None:
        super().__init__(holds[0].cause, prefix + describe(holds, stake))
        self.holds, self.stake = tuple(holds), stake


class Copy(Value):
    """A file or sheet of dated lines that came before, byte for byte, and counts once."""

    entity: str
    delivery: str
    file: str
    hold: Hold
    """What a release would lift, to count it again."""


class Holds(Record):
    """What the last build found of the deliveries in the ledger."""

    attempts: tuple[Attempt, ...] = ()
    """The rows of a `held` one do not count. Those of an `accepted` one do, and are in doubt."""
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
    totals = (t for t in reading.totals if t.column in entity.amount_columns and t.sum)
    amounts = (Amount(column=t.column, currency=t.currency, sum=t.sum) for t in totals)
    return Stake(rows=reading.rows, amounts=tuple(amounts))


def describe(holds: Sequence[Hold], stake: Stake) -> str:
    told = holds[:_MOST_TOLD]
    more = [f"{len(holds) - len(told):,} more like it are not shown."] if holds[len(told) :] else []
    evidence = (f"{hold.detail}." for hold in told)
    remedies = dict.fromkeys(hold.remedy for hold in told)
    return " ".join([*evidence, *more, *remedies, f"At stake: {stake}."])


def without_values(attempt: Attempt) -> str | None:
    """A hold's place, remedy and stake, for mail and the report. Its evidence may quote a row."""
    if not attempt.holds:
        return None
    hold = attempt.holds[0]
    place = f"See {hold.file}{f', row {hold.row}' if hold.row else ''}." if hold.file else ""
    other = f"It contradicts {hold.against}." if hold.against else ""
    # Advice on columns names them, and in a file without a header those are a record.
    remedy = "" if hold.cause == Cause.SCHEMA_DRIFT else hold.remedy
    return " ".join(filter(None, (place, other, remedy, f"At stake: {attempt.stake}.")))


def ways_out(attempt: Attempt) -> str:
    """The two decisions that settle any hold, as they are typed."""
    names = f"{attempt.entity} {shlex.quote(attempt.delivery)} --reason TEXT"
    keeps = "loads it as it is" if attempt.status == Status.HELD else "keeps it as it is"
    return f"`weir delivery release {names}` {keeps}; `weir delivery retire {names}` leaves it out."
