"""Decide whether the figures can be trusted, for every command, report, export and alert."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from pydantic import Field

from lakeweir.core.causes import Cause, Group
from lakeweir.core.records import Value
from lakeweir.ingest.ledger import Amount, Stake
from lakeweir.project.values.currencies import EXPONENTS
from lakeweir.reconcile.results import Result, Rung, Verdict


class OpenProblem(Value):
    kind: Literal["hosting", "run", "delivery", "gate", "model", "ladder", "period"]
    subject: str
    cause: str
    detail: str
    next_step: str = Field(default_factory=lambda fields: Cause(fields["cause"]).remedy)
    masked_detail: str | None = Field(default=None, exclude=True)
    """The detail for mail, where one can be given that quotes no row."""
    parts: tuple[str, ...] = Field(default=(), exclude=True)
    """Items that are each worth a new alert, such as one more day without a delivery."""
    about: str | None = Field(default=None, exclude=True)
    """The delivery or the alert channel that has the problem."""
    result: Result | None = Field(default=None, exclude=True)
    """The check of the ladder that found it."""
    confirm_code: str | None = Field(default=None, exclude=True)
    """The code for `weir run --confirm`, where that settles it."""
    is_held_back: bool = Field(default=False, exclude=True)
    """True if the failed check is about a table that did not build."""

    @property
    def is_break(self) -> bool:
        """Whether a business check ran, and another system disagrees with our tables."""
        result = self.result
        return result is not None and (result.rung, result.status) == (Rung.BUSINESS, Verdict.FAIL)

    @property
    def is_for_finance(self) -> bool:
        """Whether the pipeline did its work, and it is the figures that need a look."""
        return self.is_break or self.kind == "period"

    @property
    def masked_subject(self) -> str:
        """The subject, without a currency that is none: a shifted field may hold anything."""
        result = self.result
        if result and result.currency and not set(result.currency.split("+")) <= EXPONENTS.keys():
            return f"{result.rung} {result.check_name}"
        return self.subject

    @property
    def runbook(self) -> str:
        """The name of its page in `runbooks/`."""
        cause = Cause.lookup(self.cause)
        if cause is None or (self.kind == "ladder" and cause.group != Group.RUNG):
            return Group.RUNG.runbook
        return cause.runbook


class Trust(StrEnum):
    NO = "no"
    BUSINESS = "business"
    """Our own tables are right, and another system disagrees with them."""
    RESTATED = "restated"
    """Today's figures are right, and a closed period's are no longer as they were reported."""
    BEHIND = "behind"
    UNCHECKED = "unchecked"
    YES = "yes"


@dataclass(frozen=True)
class Conclusion:
    trust: Trust
    problems: Sequence[OpenProblem]
    """The open problems, in the order in which to look at them."""
    left_out: Stake
    """The rows and money in quarantine, and so in no figure."""


def conclude(
    problems: Sequence[OpenProblem], ladder: Sequence[Result], *, is_behind: bool
) -> Conclusion:
    # A rung for which nothing is declared makes no claim. The rows must be counted, though.
    is_counted = any(result.rung == Rung.BRONZE_TO_SILVER for result in ladder)
    is_checked = is_counted and all(result.status != Verdict.NOT_CHECKED for result in ladder)
    if faults := [problem for problem in problems if problem.kind != "period"]:
        trust = Trust.BUSINESS if is_checked and all(p.is_break for p in faults) else Trust.NO
    elif is_behind:
        trust = Trust.BEHIND
    elif not is_checked:
        trust = Trust.UNCHECKED
    else:
        trust = Trust.RESTATED if problems else Trust.YES
    return Conclusion(trust, problems, _left_out(ladder))


def _left_out(ladder: Sequence[Result]) -> Stake:
    rows, amounts = 0, []
    for result in ladder:
        measure, quarantined = result.check_name.partition(".")[2], result.terms.get("quarantined")
        if quarantined and measure == "rows":
            rows += int(quarantined)
        elif quarantined and measure != "keys" and not result.is_checksum:
            place = {"column": result.check_name, "currency": result.currency}
            amounts.append(Amount(**place, sum=quarantined))
    return Stake(rows=rows, amounts=tuple(sorted(amounts, key=lambda each: -abs(each.sum))))
