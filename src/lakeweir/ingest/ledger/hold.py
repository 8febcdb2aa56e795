"""A hold: a reason not to count a delivery, until a person or a change to the rules settles it."""

from lakeweir.core.causes import Cause
from lakeweir.core.records import Exact, Value
from lakeweir.project.values.currencies import EXPONENTS

_MOST_AMOUNTS = 6


class Hold(Value):
    cause: Cause
    detail: str
    """The evidence, as a sentence without its full stop. It names the file and row."""
    remedy: str
    """The rule to write or the thing to do, as whole sentences. It never quotes a row."""
    file: str | None = None
    row: int | None = None
    against: str | None = None
    """The other delivery, where the two contradict each other and either may be wrong."""
    is_of_earlier_rules: bool = False
    """The delivery keeps the rows that earlier rules read, since today's cannot read it."""

    @property
    def identity(self) -> str:
        """What a release names, so that it lifts no hold that the person did not see."""
        return f"{self.cause} {self.against or ''}".rstrip()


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
        """Only real currencies are named: in a row whose fields slipped, one may be any value."""
        told = [
            f"{each.sum:,f}{f' {each.currency}' * (each.currency in EXPONENTS)} of {each.column}"
            for each in self.amounts[:_MOST_AMOUNTS]
        ]
        return ", ".join(told) + (" and more" if self.amounts[_MOST_AMOUNTS:] else "")
