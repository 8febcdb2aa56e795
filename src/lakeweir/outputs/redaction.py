"""What an alert may say. Mail and logs leave the lake, so they name files and never quote one."""

from lakeweir.ingest.causes import Cause
from lakeweir.pipeline.verdict import OpenProblem
from lakeweir.project.values.currencies import EXPONENTS
from lakeweir.reconcile.results import DELIVERY_MISSING, MUCH_QUARANTINED, NO_FIRST_DAY


def without_values(problem: OpenProblem) -> OpenProblem:
    match problem.kind:
        case "hosting":
            return problem
        case "delivery" if problem.cause in NEVER_QUOTING_A_ROW:
            return problem
        case "delivery" if problem.without_values:
            return problem.changed(detail=f"{problem.without_values} {LEFT_OUT}")
        case "ladder" if _only_counts(problem):
            return problem
        case "gate":
            failing, _, _ = problem.detail.partition(", ")
            return problem.changed(detail=f"{failing}. {LEFT_OUT}")
        case "ladder":
            detail = f"{problem.without_values or ''} {LEFT_OUT}".lstrip()
            return problem.changed(subject=_without_odd_currency(problem.subject), detail=detail)
    return problem.changed(detail=LEFT_OUT)


def _only_counts(problem: OpenProblem) -> bool:
    """A business check may give a cause of its own the same name."""
    causes = (DELIVERY_MISSING, NO_FIRST_DAY, MUCH_QUARANTINED)
    return problem.cause in causes and not problem.subject.startswith("business ")


def _without_odd_currency(subject: str) -> str:
    """In a row whose fields have slipped, anything may stand where the currency should."""
    rung, check, *currency = subject.split(" ", 2)
    known = [each for each in currency if set(each.split("+")) <= EXPONENTS.keys()]
    return " ".join((rung, check, *known))


# Not SCHEMA_DRIFT, which lists the columns: in a file without a header, those are a record.
NEVER_QUOTING_A_ROW = {
    *(Cause.FILE_MISSING, Cause.SHORT_READ, Cause.SIZE_MISMATCH, Cause.HASH_MISMATCH),
    *(Cause.ROW_COUNT_MISMATCH, Cause.DELIVERY_CONFLICT, Cause.FINGERPRINT_MISMATCH),
    *(Cause.RESEND, Cause.LEFT_TO_JOB, Cause.NOT_VERIFIED),
    *(Cause.ENTITY_NOT_ALLOWED, Cause.ID_NOT_ALLOWED, Cause.SUPERSEDES_NOT_ALLOWED),
}
LEFT_OUT = "The details may quote a row, so they are left out."
