"""What a reader without a terminal can do about a concern. Each text follows "Ask OWNER"."""

from lakeweir.core.causes import Cause
from lakeweir.pipeline.verdict import OpenProblem

_CORRECT = "for a corrected file"
# By meaning, since a check may give these causes names of its own.
_BY_MEANING = {
    Cause.QUARANTINED.meaning: _CORRECT,
    Cause.STALE_VERSION.meaning: _CORRECT,
    Cause.EMPTY_AMOUNT.meaning: "for the missing amount",
    Cause.ONLY_OURS.meaning: "to chase the other side",
    Cause.ONLY_THEIRS.meaning: "to find out what it is, and record it",
    Cause.CURRENCY_MISMATCH.meaning: "which currency is right",
    Cause.COUNTERPARTY_MISMATCH.meaning: "which counterparty is right",
    Cause.FUTURE_DATE.meaning: "which date is right",
}
_BY_CAUSE: dict[str, str] = {
    Cause.MUCH_QUARANTINED: _CORRECT,
    Cause.DELIVERY_MISSING: "for the missing file",
    Cause.IN_NO_CHECK: "what these lines should be compared with",
    Cause.IN_TWO_CHECKS: "which check these lines belong to",
}
_BY_KIND = {
    "delivery": "to check the file, and correct or confirm it",
    "gate": "to check the rows that failed",
}


def about_breaks(meaning: str) -> str:
    return _BY_MEANING.get(meaning, "which figure is right")


def about_problem(problem: OpenProblem) -> str:
    otherwise = _BY_KIND.get(problem.kind, "to have it fixed, and send a new report")
    return _BY_CAUSE.get(problem.cause, otherwise)
