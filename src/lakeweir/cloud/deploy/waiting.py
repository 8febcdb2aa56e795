"""Retrying while a new Azure role or a new workspace's setup takes effect."""

from collections.abc import Callable
from time import sleep
from typing import TypeVar

import tenacity

from lakeweir.core.errors import ServiceError

T = TypeVar("T")

_TRIES_A_MINUTE = 3
_ROLE_TAKES_MINUTES, _SETTING_UP_TAKES_MINUTES = 10, 2
_OF_A_ROLE_THAT_DOES_NOT_HOLD = (
    "AuthorizationPermissionMismatch",  # Storage, to whoever deploys.
    "Managed Identity Authorization Error",  # Event Grid, of its topic.
    "InaccessibleStorageException",  # The Function app, of its own storage.
    "not authorized to perform this operation using this permission",  # Storage, quoted by others.
    "does not have the required permissions",  # Unity Catalog, of the access connector.
    "does not have READ, LIST",
)


def once_roles_hold(step: Callable[[], T], report: Callable[[str], None]) -> T:
    retry = tenacity.retry_if_exception(_lacks_a_role)
    return _retrying(retry, _ROLE_TAKES_MINUTES, "a new role to hold", report)(step)


def comes_true(ask: Callable[[], bool], what: str, report: Callable[[str], None]) -> bool:
    """Poll `ask` for up to two minutes, and return whether it became true."""
    retry = tenacity.retry_if_not_result(bool)
    return _retrying(retry, _SETTING_UP_TAKES_MINUTES, what, report)(ask)


def _retrying(
    retry: tenacity.retry_base, minutes: int, what: str, report: Callable[[str], None]
) -> tenacity.Retrying:
    """Return a retrier that tries for `minutes`, and then gives the last result or error."""

    def announce(state: tenacity.RetryCallState) -> None:
        if state.attempt_number == 1:
            report(f"Waiting up to {minutes} minutes for {what}")

    return tenacity.Retrying(
        retry=retry,
        stop=tenacity.stop_after_attempt(minutes * _TRIES_A_MINUTE + 1),
        wait=tenacity.wait_fixed(60 / _TRIES_A_MINUTE),
        sleep=sleep,
        before_sleep=announce,
        retry_error_callback=lambda state: state.outcome and state.outcome.result(),
    )


def _lacks_a_role(error: BaseException) -> bool:
    said = " ".join(str(error).split())  # Terraform wraps its lines.
    return isinstance(error, ServiceError) and any(s in said for s in _OF_A_ROLE_THAT_DOES_NOT_HOLD)
