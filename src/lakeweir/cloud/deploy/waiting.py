"""Waiting for what Azure has accepted, and has not yet made true everywhere."""

from collections.abc import Callable, Iterator
from time import sleep
from typing import TypeVar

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
    for _ in _pauses(_ROLE_TAKES_MINUTES, "a new role to hold", report):
        try:
            return step()
        except ServiceError as error:
            if not _lacks_a_role(error):
                raise
    return step()


def comes_true(ask: Callable[[], bool], what: str, report: Callable[[str], None]) -> bool:
    """For what Databricks does by itself, shortly after it has made a workspace."""
    return any(ask() for _ in _pauses(_SETTING_UP_TAKES_MINUTES, what, report)) or ask()


def _pauses(minutes: int, what: str, report: Callable[[str], None]) -> Iterator[None]:
    for attempt in range(minutes * _TRIES_A_MINUTE):
        yield
        if not attempt:
            report(f"Waiting up to {minutes} minutes for {what}")
        sleep(60 / _TRIES_A_MINUTE)


def _lacks_a_role(error: ServiceError) -> bool:
    said = " ".join(str(error).split())  # Terraform wraps its lines.
    return any(sign in said for sign in _OF_A_ROLE_THAT_DOES_NOT_HOLD)
