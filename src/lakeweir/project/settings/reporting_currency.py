"""`reporting_currency` in `weir.yml`: the currency that Gold converts to, and its rates."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from lakeweir.core.errors import suggest
from lakeweir.project.parsing.schema import Declared, Faults
from lakeweir.project.rules.entities import Entity
from lakeweir.project.values.currencies import EXPONENTS


def _with_minor_unit(code: str) -> str:
    if code.upper() not in EXPONENTS:
        raise ValueError(f"{code!r} is not an ISO 4217 currency with a minor unit, such as GBP")
    return code.upper()


class ReportingCurrency(Declared):
    """The currency that facts convert their amounts to, and where the exchange rates are."""

    code: Annotated[str, AfterValidator(_with_minor_unit)]
    """Its ISO 4217 code. Converted amounts are rounded to its minor unit."""
    rates: str
    """The entity that holds one rate for each day and currency."""
    quoted: Literal["reporting_per_unit", "units_per_reporting"]
    """Whether an amount is multiplied by its rate, or divided by it, as with the ECB's rates."""
    day: str = "day"
    """The entity's `date` column."""
    currency: str = "currency"
    """The entity's `text` column of currency codes, in capitals."""
    rate: str = "rate"
    """The entity's `decimal` column of rates."""
    carry_days: Annotated[int, Field(ge=0, le=366)] = 4
    """How many days a rate stands in for later days that have none. 4 covers Easter."""

    @property
    def decimals(self) -> int:
        return EXPONENTS[self.code]

    @property
    def divides(self) -> bool:
        return self.quoted == "units_per_reporting"

    def faults(self, entities: Mapping[str, Entity]) -> Faults:
        """Yield the ways in which the rules do not give one exact rate for a day and currency."""
        if (entity := entities.get(self.rates)) is None:
            yield ("rates",), f"no entity {self.rates!r}; {suggest(self.rates, entities)}"
            return
        for key, wanted in (("day", "date"), ("currency", "text"), ("rate", "decimal")):
            column = getattr(self, key)
            if (found := entity.types.get(column)) is None:
                hint = suggest(column, entity.columns)
                yield (key,), f"{self.rates} has no column {column!r}; {hint}"
            elif found != wanted:
                yield (key,), f"{self.rates}.{column} is {found}, and must be {wanted}"
        pair = {self.day, self.currency}
        if pair <= entity.columns.keys() and set(entity.key) != pair:
            advice = f"give it `key: [{self.day}, {self.currency}]`"
            yield ("rates",), f"{self.rates} could hold two rates for one day; {advice}"
