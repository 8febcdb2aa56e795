"""What one of the doctor's checks can find, and what that means to a script."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from lakeweir.core.errors import ServiceError, UsageError
from lakeweir.reconcile.results import Verdict


@dataclass(frozen=True)
class Finding:
    status: Verdict
    detail: str
    fix: tuple[str, ...] = ()
    """Each is a command, or else a sentence."""
    is_trouble: bool = False
    """It was not checked because a service failed, and not because there is nothing to check."""


Check = Callable[[], Finding]


def passed(detail: str) -> Finding:
    return Finding(Verdict.PASS, detail)


def failed(detail: str, *fix: str) -> Finding:
    return Finding(Verdict.FAIL, detail, fix)


def unchecked(why: str, *fix: str) -> Finding:
    return Finding(Verdict.NOT_CHECKED, why, fix)


def examine(check: Check) -> Finding:
    """One that cannot run stops no other."""
    try:
        return check()
    except UsageError as error:
        return unchecked(str(error))
    except ServiceError as error:
        return Finding(Verdict.NOT_CHECKED, str(error), is_trouble=True)


def exit_status(findings: Collection[Finding]) -> int:
    if any(each.status == Verdict.FAIL for each in findings):
        return UsageError.exit_status
    return ServiceError.exit_status if any(each.is_trouble for each in findings) else 0
