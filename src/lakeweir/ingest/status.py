"""What can become of a delivery."""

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
    """Ends the verification of one delivery, and of no other."""

    def __init__(self, cause: Cause, detail: str) -> None:
        super().__init__(f"{cause}: {detail}")
        self.cause = cause
        self.detail = detail


def raise_first(faults: list[NotAcceptedError]) -> None:
    if faults:
        raise min(faults, key=lambda fault: list(Cause).index(fault.cause))
