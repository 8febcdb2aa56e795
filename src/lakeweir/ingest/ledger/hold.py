"""A hold: a reason not to count a delivery, until a person or a change to the rules settles it."""

from collections.abc import Iterable

from lakeweir.core.causes import Cause
from lakeweir.core.records import Exact, Value
from lakeweir.project.values.currencies import EXPONENTS

_MOST_AMOUNTS = 6


class Hold(Value):
    cause: Cause
    detail: str
    """What was found, as a sentence without its full stop. It names the file and row."""
    remedy: str
    """The rule to write or the thing to do, as whole sentences. It never quotes a row."""
    file: str | None = None
    row: int | None = None
    against: str | None = None
    """The other delivery, where the two contradict each other and either may be wrong."""
    is_of_earlier_rules: bool = False
    """True if the current rules cannot read the delivery, so it keeps the rows of earlier ones."""

    @property
    def identity(self) -> str:
        """The key that a release records to lift just this hold: its cause and `against`."""
        return f"{self.cause} {self.against or ''}".rstrip()


def card_holds(holds: Iterable[Hold]) -> list[Hold]:
    """Return the holds for card numbers, which only the rules can lift."""
    return [hold for hold in holds if hold.cause is Cause.CARD_NUMBERS]


class Amount(Value):
    column: str
    currency: str | None
    sum: Exact


class Stake(Value):
    """The rows and the money that a hold or the quarantine keeps out of the figures."""

    rows: int
    amounts: tuple[Amount, ...] = ()

    def __str__(self) -> str:
        rows = f"{self.rows:,} row{'s' * (self.rows != 1)}"
        return f"{rows}, with {self.money}" if self.amounts else rows

    @property
    def money(self) -> str:
        # Only real currencies are named, since a row with shifted fields may have any value there.
        shown = [
            f"{each.sum:,f}{f' {each.currency}' * (each.currency in EXPONENTS)} of {each.column}"
            for each in self.amounts[:_MOST_AMOUNTS]
        ]
        return ", ".join(shown) + (" and more" if self.amounts[_MOST_AMOUNTS:] else "")
