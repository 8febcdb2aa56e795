"""A delivery's profile: a few stored figures on how it writes values, for the history checks."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Literal, TypeVar, get_args

from lakeweir.core.causes import Cause
from lakeweir.core.records import Exact, Value
from lakeweir.ingest.ledger.hold import Hold


class Stretch(Value):
    """A sample of one declared column, from a file or from a part of it that is unlike the rest."""

    file: str
    column: str
    row: int
    count: int

    def hold(self, cause: Cause, detail: str, remedy: str, against: str | None) -> Hold:
        detail = f"{self.file} from row {self.row}: {self.column} {detail}"
        return Hold(
            cause=cause, detail=detail, remedy=remedy, file=self.file, row=self.row, against=against
        )


S = TypeVar("S", bound=Stretch)
Column = Sequence[tuple[str, S]]
"""The samples of one column from many deliveries, each with its delivery's id."""
Findings = Iterator[tuple[str, Hold]]
"""Holds, each with the id of the delivery that it holds."""


class Ids(Stretch):
    """Ids of nothing but digits."""

    padded: int
    """How many start with a zero."""
    pointed: int
    """How many end in `.0`, as after a float."""
    shortest: int
    longest: int


class Keys(Stretch):
    """Keys that all have the same case and punctuation."""

    case: Literal["upper", "lower", "mixed"] | None
    punctuation: str
    least: str
    greatest: str
    """The ends of their range, in lower case and without punctuation."""

    @staticmethod
    def rank(key: str) -> tuple[int, str]:
        """Sort key that puts 9 before 10."""
        return len(key), key


class Dashed(Stretch):
    """Keys such as `3-1`, which a spreadsheet takes for dates."""

    are_dates: bool


class Filled(Stretch):
    """How full a column that money is read from is. `count` is the number of the file's rows."""

    filled: int
    is_paid: bool
    """Some value in it is not zero."""
    undeclared: tuple[str, ...]
    """The file's columns to which the money may have moved."""


class Signs(Stretch):
    """The signs of the entity's first amount."""

    negative: int
    switches: tuple[str, ...]
    """Undeclared columns of two values, one of which may stand for a minus."""
    directions: tuple[str, ...]
    """Undeclared columns of nothing but words such as debit and credit."""


class Side(Stretch):
    """The signs of a debit or a credit that money is computed from. `count` leaves out zeros."""

    negative: int


class States(Stretch):
    """The values of a text that a condition or computed money reads. `count` leaves out blanks."""

    values: tuple[str, ...]
    are_excluded: bool


class Amounts(Stretch):
    """Amounts of one currency that are not zero."""

    currency: str | None
    marked: int
    """How many are written with a decimal mark."""
    fractional: int
    is_one_price: bool = False
    hundreds: int
    """How many are a whole number of hundreds."""
    grouped: int
    """How many are text such as 1.250, whose decimal mark could as well group thousands."""
    median: int
    """The median of their sizes as written, in hundredths."""


class Span(Value):
    first: date
    last: date

    @property
    def days(self) -> int:
        return (self.last - self.first).days


class Days(Stretch):
    """The dates in a column. `count` is the number of different days."""

    span: Span
    other_order: str | None = None
    """Another order of day, month and year in which every value is a date too."""
    other_span: Span | None = None


class Filling(Value):
    """Which of the columns that a condition or a line's identity reads are full, and empty."""

    file: str
    rows: int
    always: tuple[str, ...]
    """Filled in every row, and not just as a flag for rows that are left out."""
    never: tuple[str, ...]


class Profile(Value):
    ids: tuple[Ids, ...] = ()
    amounts: tuple[Amounts, ...] = ()
    days: tuple[Days, ...] = ()
    fillings: tuple[Filling, ...] = ()
    keys: tuple[Keys, ...] = ()
    dashed: tuple[Dashed, ...] = ()
    filled: tuple[Filled, ...] = ()
    signs: tuple[Signs, ...] = ()
    sides: tuple[Side, ...] = ()
    states: tuple[States, ...] = ()

    @classmethod
    def of(cls, parts: Sequence[Value]) -> "Profile":
        """Sort the parts into the fields by their types."""
        kinds = {name: get_args(field.annotation)[0] for name, field in cls.model_fields.items()}
        return cls(**{n: tuple(p for p in parts if isinstance(p, k)) for n, k in kinds.items()})


class Statement(Value):
    """A bank statement whose lines lead from its opening balance to its closing one."""

    row: int
    opening: Exact
    closing: Exact
    account: str | None = None
    """None in a table, which has no place for one."""
    currency: str | None = None
    days: Span | None = None
    """None in a table, where the rows' dates give the period."""
    is_ordered: bool = True
    """False where the file does not say which balance is which."""

    @property
    def openings(self) -> set[Exact]:
        return {self.opening} if self.is_ordered else {self.opening, self.closing}

    @property
    def closings(self) -> set[Exact]:
        return {self.closing} if self.is_ordered else {self.opening, self.closing}


class Listing(Value):
    """A bank's entries that have no running balance, as in an advice or an OFX download."""

    row: int
    account: str | None
    currency: str | None
    days: Span
    moved: Exact
    ledger: Exact | None = None
    """The balance that it gives for its last day, which cannot be checked against its entries."""
