"""Stored statistics on how a delivery writes its values, which the history checks compare."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date
from typing import Literal, TypeVar, get_args

from lakeweir.core.causes import Cause
from lakeweir.core.records import Exact, Value
from lakeweir.ingest.ledger.hold import Hold


class Stretch(Value):
    """Statistics on one column of a file, or of a part of the file that differs from the rest."""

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
    """Statistics on a column of all-digit ids: their lengths, leading zeros and `.0` endings."""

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
    """The ends of the keys' range, in lower case and without punctuation."""

    @staticmethod
    def rank(key: str) -> tuple[int, str]:
        """Sort key that puts 9 before 10."""
        return len(key), key


class Dashed(Stretch):
    """Keys such as `3-1`, which a spreadsheet takes for dates."""

    are_dates: bool


class Filled(Stretch):
    """How many of a file's `count` rows have a value in a column that money is read from."""

    filled: int
    is_paid: bool
    """Some value in it is not zero."""
    undeclared: tuple[str, ...]
    """The file's columns to which the money may have moved."""


class Signs(Stretch):
    """How many values in the entity's first money column are negative, and signs held elsewhere."""

    negative: int
    switches: tuple[str, ...]
    """Undeclared columns of two values, one of which may stand for a minus."""
    directions: tuple[str, ...]
    """Undeclared columns of nothing but words such as debit and credit."""


class Side(Stretch):
    """How many of the `count` non-zero values in a debit or credit column are negative."""

    negative: int


class States(Stretch):
    """The distinct values of a status column that the rules test. `count` leaves out blanks."""

    values: tuple[str, ...]
    are_excluded: bool


class Amounts(Stretch):
    """Statistics on the size and format of a column's non-zero amounts in one currency."""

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
    """Which columns of a file are always or never filled, of those that filter or match rows."""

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
        """Build a profile from the detectors' statistics, filing each by its type."""
        kinds = {name: get_args(field.annotation)[0] for name, field in cls.model_fields.items()}
        return cls(**{n: tuple(p for p in parts if isinstance(p, k)) for n, k in kinds.items()})

    def without(self, columns: Collection[str]) -> "Profile":
        """Leave out the statistics of some columns. Their lowest and highest are real values."""
        parts = (part for _, own in self for part in own)
        return self.of([p for p in parts if not (isinstance(p, Stretch) and p.column in columns)])


class Statement(Value):
    """A bank statement whose lines lead from its opening balance to its closing one."""

    row: int
    opening: Exact
    closing: Exact
    account: str | None = None
    """None for a CSV file or a sheet, which does not name its account."""
    currency: str | None = None
    days: Span | None = None
    """None for a CSV file or a sheet, where the rows' dates give the period."""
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
