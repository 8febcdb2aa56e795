"""`business_checks`: two systems whose records of the same money must agree."""

from decimal import Decimal
from typing import Annotated, Self

from pydantic import Field, model_validator

from lakeweir.project.parsing.schema import Declared, OneOrMore, Pattern, Shorthand, either

Cause = Annotated[str, Field(pattern="^[A-Z][A-Z0-9_]*$")]
Days = Annotated[int, Field(ge=0, le=366)]
Table = Annotated[str, Field(pattern=r"^\w+\.\w+$")]


class KeyPart(Declared):
    column: str
    extract: Pattern | None = None
    """A pattern for the part of the text that is the key."""


Key = OneOrMore[Annotated[KeyPart, Shorthand("column")]]


class Upstream(Declared):
    """An entity whose quarantined, stale or undelivered rows would show as a break."""

    entity: str
    key: Key = ()
    """The key in the entity's columns, or its first parts. If empty, it is the side's own."""
    where: str | None = None


class Side(Declared):
    """One system's items. Apart from `from`, each key is SQL over that table."""

    table: Table = Field(alias="from")
    where: str | None = None
    key: Annotated[Key, Field(min_length=1)]
    amount: str
    currency: str
    day: str
    per: str | None = None
    show: OneOrMore[str] = ()
    """Columns to show with its breaks, such as a name or the bank's text."""
    upstream: OneOrMore[Annotated[Upstream, Shorthand("entity")]] | None = None


class Due(Declared):
    business_days: Days | None = None
    days: Days | None = None

    _one_of_both = either("business_days", "days", "give either business_days or days")


class Tolerance(Declared):
    percent: Annotated[Decimal, Field(ge=0, le=100)] | None = None
    amount: Annotated[Decimal, Field(ge=0)] | None = None

    _one_of_both = either("percent", "amount", "give either percent or amount")


class Approval(Declared):
    above: Annotated[Decimal, Field(ge=0)]
    """A match or write-off of an item with a larger difference needs a second person."""


class Causes(Declared):
    not_due: Cause = "NOT_DUE"
    only_ours: Cause = "ONLY_OURS"
    only_theirs: Cause = "ONLY_THEIRS"
    theirs_less: Cause = "AMOUNT_MISMATCH"
    theirs_more: Cause = "AMOUNT_MISMATCH"
    theirs_repeated: Cause | None = None
    opposite_sign: Cause | None = None

    @property
    def for_opposite_sign(self) -> str:
        """`opposite_sign`, or else the cause that `theirs_less` and `theirs_more` share, if any."""
        is_one_name = self.theirs_less == self.theirs_more
        return self.opposite_sign or (self.theirs_less if is_one_name else "AMOUNT_MISMATCH")

    @property
    def names(self) -> set[str]:
        return {self.for_opposite_sign, *filter(None, self.model_dump().values())}


Coverage = dict[Table, dict[str, str]]


class BusinessCheck(Declared):
    ours: Side
    theirs: Side
    per: str | None = None
    due: Due | None = None
    tolerance: Tolerance = Tolerance(percent=Decimal("0.1"))
    approval: Approval | None = None
    causes: Causes = Causes()
    renamed_from: OneOrMore[str] = ()
    """Its earlier names, whose decisions are its own."""

    @property
    def compares_counterparties(self) -> bool:
        """Whether both sides have a `per`, so that items are matched by counterparty too."""
        return all(side.per or self.per for side in (self.ours, self.theirs))

    def party(self, counterparty: str | None) -> str | None:
        """Return the counterparty as it tells items apart, or None if this check ignores it."""
        return (counterparty or "") if self.compares_counterparties else None

    @property
    def is_booked_alike(self) -> bool:
        """Whether both sides should have an item on the same day, with the same counterparty."""
        is_one_sided = (self.ours.per or self.theirs.per) and not self.compares_counterparties
        return self.due is None and not is_one_sided

    @property
    def is_keyed_by_day(self) -> bool:
        """Whether both keys include the `day` column, giving one item per account and day."""
        return all(KeyPart(column=side.day) in side.key for side in (self.ours, self.theirs))

    @model_validator(mode="after")
    def _keys_line_up(self) -> Self:
        if len(self.ours.key) != len(self.theirs.key):
            raise ValueError("ours and theirs need keys with as many parts")
        for side in (self.ours, self.theirs):
            if any(len(upstream.key) > len(side.key) for upstream in side.upstream or ()):
                raise ValueError("an upstream key cannot have more parts than its side's")
        return self
