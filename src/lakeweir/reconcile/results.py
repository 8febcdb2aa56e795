"""The result of a check, with the ladder's rungs and the possible verdicts."""

from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import Self

from pydantic import Field

from lakeweir.core.records import Exact, Value
from lakeweir.ingest.ledger import Verification

TERMS = (
    *("current", "superseded", "duplicate", "deleted"),
    *("excluded", "retired", "held", "quarantined"),
)
"""The dispositions that a delivered row can end in."""


class Rung(StrEnum):
    SOURCE_TO_FILE = "source_to_file"
    FILE_TO_BRONZE = "file_to_bronze"
    BRONZE_TO_SILVER = "bronze_to_silver"
    SILVER_TO_GOLD = "silver_to_gold"
    GOLD_TO_REPORT = "gold_to_report"
    BUSINESS = "business"


class Verdict(StrEnum):
    """A check's status, from best to worst."""

    PASS = "PASS"
    EXPLAINED = "EXPLAINED"
    NOT_CHECKED = "NOT_CHECKED"
    FAIL = "FAIL"


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=list(Verdict).index, default=Verdict.NOT_CHECKED)


class Result(Value):
    rung: Rung
    check_name: str
    status: Verdict = Verdict.PASS
    cause: str | None = None
    expected: Exact | None = None
    actual: Exact | None = None
    currency: str | None = None
    detail: str = ""
    masked_detail: str | None = None
    """The detail without the key or counterparty that it names, for a report."""
    terms: dict[str, Exact] = Field(default_factory=dict)
    """The parts that add up to `actual`, by disposition, such as `current` and `duplicate`."""
    differences: dict[str, Exact] = Field(default_factory=dict)
    """Expected minus actual, for each file or delivery where they differ."""
    days_over: tuple[date | None, ...] = ()
    """The days on which a business check's exceptions are over its limit."""
    verification: Verification | None = None
    """How an entity's deliveries were verified. Set only on its `source_to_file` row count."""
    is_checksum: bool = False
    """Whether its figures add up a running balance, and so are not money."""

    @classmethod
    def of(
        cls,
        rung: Rung,
        check_name: str,
        figures: tuple[Decimal | int, Decimal | int],
        currency: str | None = None,
    ) -> Self:
        """Return a PASS with these expected and actual figures. `failing` can then overrule it."""
        expected, actual = map(Decimal, figures)
        return cls(
            rung=rung, check_name=check_name, expected=expected, actual=actual, currency=currency
        )

    @classmethod
    def not_checked(cls, rung: Rung, check_name: str, why: str, cause: str | None = None) -> Self:
        status = Verdict.NOT_CHECKED
        return cls(rung=rung, check_name=check_name, status=status, cause=cause, detail=why)

    @classmethod
    def failed(cls, rung: Rung, check_name: str, cause: str, why: str, *more: str) -> Self:
        return cls(rung=rung, check_name=check_name).failing(cause, [why, *more])

    def explained(self, cause: str, detail: str) -> Self:
        return self.changed(status=Verdict.EXPLAINED, cause=cause, detail=detail)

    def failing(self, cause: str, where: list[str] | Mapping[str, Decimal | int]) -> Self:
        """Return a FAIL copy of the result if `where` lists any difference, or else the result."""
        if not (places := list(where)):
            return self
        amounts = {at: Decimal(where[at]) for at in where} if isinstance(where, Mapping) else {}
        more = f"; and {len(places) - 3:,} more" if len(places) > 3 else ""
        detail = "; ".join(places[:3]) + more
        failure = {"status": Verdict.FAIL, "cause": str(cause), "detail": detail}
        return self.changed(**failure, differences=amounts)

    @property
    def unit(self) -> str | None:
        return "checksum" if self.is_checksum else self.currency

    @property
    def is_problem(self) -> bool:
        """Whether it failed, or could not run for a cause that someone must fix."""
        is_blind = self.status == Verdict.NOT_CHECKED and self.cause is not None
        return self.status == Verdict.FAIL or is_blind
