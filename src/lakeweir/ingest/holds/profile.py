"""How a delivery writes its values, in a few figures that can be held against its neighbours'."""

from collections.abc import Sequence
from datetime import date
from typing import Literal, get_args

from lakeweir.core.causes import Cause
from lakeweir.core.records import Value
from lakeweir.ingest.ledger.hold import Hold


class Stretch(Value):
    """A sample of one declared column in one file, or in a part that is unlike the rest."""

    file: str
    column: str
    row: int
    count: int

    def hold(self, cause: Cause, detail: str, remedy: str, against: str | None) -> Hold:
        detail = f"{self.file} from row {self.row}: {self.column} {detail}"
        return Hold(
            cause=cause, detail=detail, remedy=remedy, file=self.file, row=self.row, against=against
        )


class Ids(Stretch):
    """Ids of nothing but digits."""

    padded: int
    """How many start with a zero."""
    pointed: int
    """How many end in `.0`, as after a float."""
    shortest: int
    longest: int


class Keys(Stretch):
    """Keys that are all spelled in one way."""

    case: Literal["upper", "lower", "mixed"] | None
    """None without letters."""
    punctuation: str
    """What each has beside letters and digits."""
    least: str
    greatest: str
    """Without either, and so as any spelling would have them."""

    @staticmethod
    def rank(key: str) -> tuple[int, str]:
        """9 comes before 10."""
        return len(key), key


class Dashed(Stretch):
    """Keys such as `3-1`, which a spreadsheet takes for dates."""

    are_dates: bool
    """They are written as dates already."""


class Filled(Stretch):
    """A column that money is read from. `count` is of the file's rows."""

    filled: int
    is_paid: bool
    """Something in it is not zero."""
    undeclared: tuple[str, ...]
    """The file's columns to which the money may have moved."""


class Signs(Stretch):
    """The entity's first amount."""

    negative: int
    switches: tuple[str, ...]
    """Undeclared columns of two values, one of which may stand for a minus."""
    directions: tuple[str, ...]
    """Undeclared columns of nothing but words such as debit and credit."""


class Side(Stretch):
    """One of a debit and a credit, from which money is computed. `count` leaves out zeros."""

    negative: int


class States(Stretch):
    """A text that a condition or computed money reads. `count` is of the rows that have one."""

    values: tuple[str, ...]
    are_excluded: bool
    """All of them, by `where`."""


class Amounts(Stretch):
    """Amounts of one currency that are not zero."""

    currency: str | None
    marked: int
    """How many are written with a decimal mark."""
    fractional: int
    is_one_price: bool = False
    """They are all the same."""
    hundreds: int
    """How many are a whole number of hundreds."""
    grouped: int
    """How many are text such as 1.250, whose decimal mark could as well group thousands."""
    median: int
    """Of their sizes as written, in hundredths."""


class Span(Value):
    first: date
    last: date

    @property
    def days(self) -> int:
        return (self.last - self.first).days


class Days(Stretch):
    """`count` is of different days."""

    span: Span
    other_order: str | None = None
    """One in which every value is a date too."""
    other_span: Span | None = None


class Filling(Value):
    """Of the columns that a condition or a line's identity reads."""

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
    def of(cls, habits: Sequence[Value]) -> "Profile":
        """Each goes into the field of its type."""
        kinds = {name: get_args(field.annotation)[0] for name, field in cls.model_fields.items()}
        return cls(**{n: tuple(h for h in habits if isinstance(h, k)) for n, k in kinds.items()})
