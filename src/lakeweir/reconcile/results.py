"""What a check found."""

from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import Self

from pydantic import Field

from lakeweir.core.records import Exact, Value
from lakeweir.ingest.ledger.verification import Verification

TERMS = (
    *("current", "superseded", "duplicate", "deleted"),
    *("excluded", "retired", "held", "quarantined"),
)
"""Where a delivered row can go."""


class Rung(StrEnum):
    SOURCE_TO_FILE = "source_to_file"
    FILE_TO_BRONZE = "file_to_bronze"
    BRONZE_TO_SILVER = "bronze_to_silver"
    SILVER_TO_GOLD = "silver_to_gold"
    GOLD_TO_REPORT = "gold_to_report"
    BUSINESS = "business"


class Verdict(StrEnum):
    """From best to worst."""

    PASS = "PASS"
    EXPLAINED = "EXPLAINED"
    NOT_CHECKED = "NOT_CHECKED"
    FAIL = "FAIL"


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """Where nothing was checked, nothing is green."""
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
    """What `actual` is the sum of, where it has parts."""
    differences: dict[str, Exact] = Field(default_factory=dict)
    """Expected less actual, in each file or delivery where they differ."""
    days_over: tuple[date | None, ...] = ()
    """On which a business check's exceptions are over its limit."""
    verification: Verification | None = None
    """Of an entity's deliveries, on the check of their rows."""
    is_checksum: bool = False
    """Its figures add up a running balance, and so are no money."""

    @classmethod
    def of(
        cls,
        rung: Rung,
        check_name: str,
        figures: tuple[Decimal | int, Decimal | int],
        currency: str | None = None,
    ) -> Self:
        """Passes, until `failing` says otherwise."""
        expected, actual = map(Decimal, figures)
        return cls(
            rung=rung, check_name=check_name, expected=expected, actual=actual, currency=currency
        )

    @classmethod
    def not_checked(cls, rung: Rung, check_name: str, why: str, cause: str | None = None) -> Self:
        status = Verdict.NOT_CHECKED
        return cls(rung=rung, check_name=check_name, status=status, cause=cause, detail=why)

    def failing(self, cause: str, where: list[str] | Mapping[str, Decimal | int]) -> Self:
        """A FAIL if there are any places where it differs, and otherwise as it was."""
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
        """A check that did not run is one too, if that has a cause that someone must fix."""
        is_blind = self.status == Verdict.NOT_CHECKED and self.cause is not None
        return self.status == Verdict.FAIL or is_blind
