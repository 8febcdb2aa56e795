"""How a delivery writes its values, in a few figures that can be held against its neighbours'."""

from pydantic import Field

from lakeweir.records import Value


class Ids(Value):
    """The values of an id column that are all digits."""

    padded: int = 0
    """How many start with a zero."""
    shortest: int
    longest: int


class Amounts(Value):
    """A sample of a money column's values that are not zero."""

    count: int
    with_mark: int
    """How many are written with a decimal mark."""
    fractional: int
    """How many are no whole number."""
    round: int
    """How many are a whole number of hundreds."""
    median: float
    """Of their sizes, as written."""


class Profile(Value):
    """By declared column."""

    ids: dict[str, Ids] = Field(default_factory=dict)
    amounts: dict[str, Amounts] = Field(default_factory=dict)
