"""The result of one `weir doctor` check, and the exit status for a set of results."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from lakeweir.core.errors import ServiceError, UsageError
from lakeweir.reconcile.results import Verdict


@dataclass(frozen=True)
class Finding:
    status: Verdict
    detail: str
    fix: tuple[str, ...] = ()
    """The steps that fix it, each a command or a sentence."""
    is_service_error: bool = False
    """True if the check could not run because a service failed."""


def passed(detail: str) -> Finding:
    return Finding(Verdict.PASS, detail)


def failed(detail: str, *fix: str) -> Finding:
    return Finding(Verdict.FAIL, detail, fix)


def unchecked(why: str, *fix: str) -> Finding:
    return Finding(Verdict.NOT_CHECKED, why, fix)


def examine(check: Callable[[], Finding]) -> Finding:
    """Run a check. An error makes it NOT_CHECKED, so that the other checks still run."""
    try:
        return check()
    except UsageError as error:
        return unchecked(str(error))
    except ServiceError as error:
        return Finding(Verdict.NOT_CHECKED, str(error), is_service_error=True)


def exit_status(findings: Collection[Finding]) -> int:
    if any(each.status == Verdict.FAIL for each in findings):
        return UsageError.exit_status
    return ServiceError.exit_status if any(each.is_service_error for each in findings) else 0
