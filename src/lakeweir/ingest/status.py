"""A delivery's status, and the error that says why one is not accepted."""

from enum import StrEnum

from lakeweir.core.causes import Cause


class Status(StrEnum):
    WAITING = "waiting"
    REJECTED = "rejected"
    HELD = "held"
    RESENT = "resent"
    ACCEPTED = "accepted"

    @classmethod
    def of(cls, cause: Cause) -> "Status":
        return cls[cause.group.name]


class NotAcceptedError(Exception):
    """Raised when one delivery is not accepted, with the cause. Other deliveries carry on."""

    def __init__(self, cause: Cause, detail: str) -> None:
        super().__init__(f"{cause}: {detail}")
        self.cause = cause
        self.detail = detail


def raise_first(faults: list[NotAcceptedError]) -> None:
    """Raise the fault whose cause comes first in `Cause`, if there is any."""
    if faults:
        raise min(faults, key=lambda fault: list(Cause).index(fault.cause))
