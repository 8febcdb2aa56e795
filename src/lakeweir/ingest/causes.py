"""What can become of a delivery, and why."""

from enum import StrEnum


class Status(StrEnum):
    WAITING = "waiting"
    REJECTED = "rejected"
    HELD = "held"
    RESENT = "resent"
    ACCEPTED = "accepted"


class Cause(StrEnum):
    """In the order in which they apply."""

    ENTITY_NOT_ALLOWED = "ENTITY_NOT_ALLOWED"
    ID_NOT_ALLOWED = "ID_NOT_ALLOWED"
    SUPERSEDES_NOT_ALLOWED = "SUPERSEDES_NOT_ALLOWED"
    FILE_MISSING = "FILE_MISSING"
    BAD_MANIFEST = "BAD_MANIFEST"
    SHORT_READ = "SHORT_READ"
    SIZE_MISMATCH = "SIZE_MISMATCH"
    LEFT_TO_JOB = "LEFT_TO_JOB"
    NOT_VERIFIED = "NOT_VERIFIED"
    HASH_MISMATCH = "HASH_MISMATCH"
    UNREADABLE_FILE = "UNREADABLE_FILE"
    ROW_COUNT_MISMATCH = "ROW_COUNT_MISMATCH"
    TOTAL_MISMATCH = "TOTAL_MISMATCH"
    DELIVERY_CONFLICT = "DELIVERY_CONFLICT"
    FINGERPRINT_MISMATCH = "FINGERPRINT_MISMATCH"
    RESEND = "RESEND"
    # From here on, each is a hold. These come of a delivery's own content:
    SCHEMA_DRIFT = "SCHEMA_DRIFT"
    CUT_SHORT = "CUT_SHORT"
    STRAY_QUOTE = "STRAY_QUOTE"
    UNREAD_ROWS = "UNREAD_ROWS"
    DOUBTFUL_ROW = "DOUBTFUL_ROW"
    DAMAGED_IDS = "DAMAGED_IDS"
    OTHER_DATE_ORDER = "OTHER_DATE_ORDER"
    OTHER_DECIMAL_MARK = "OTHER_DECIMAL_MARK"
    OTHER_UNIT = "OTHER_UNIT"
    OTHER_CURRENCY = "OTHER_CURRENCY"
    FILE_TOTAL_MISMATCH = "FILE_TOTAL_MISMATCH"
    FUTURE_AS_OF = "FUTURE_AS_OF"
    # And these of its neighbours:
    OTHER_SENDERS_KEYS = "OTHER_SENDERS_KEYS"
    SUPERSEDES_UNKNOWN = "SUPERSEDES_UNKNOWN"
    BAD_REPLACEMENT = "BAD_REPLACEMENT"
    SHORT_SNAPSHOT = "SHORT_SNAPSHOT"
    OVERLAP_UNDECIDED = "OVERLAP_UNDECIDED"
    REPEATED_ROWS = "REPEATED_ROWS"
    OVERLAP_MISMATCH = "OVERLAP_MISMATCH"
    STATEMENT_GAP = "STATEMENT_GAP"
    CONFLICTING_EXPORT = "CONFLICTING_EXPORT"

    @property
    def status(self) -> Status:
        causes = list(Cause)
        if causes.index(self) >= causes.index(Cause.SCHEMA_DRIFT):
            return Status.HELD
        return {
            Cause.FILE_MISSING: Status.WAITING,
            Cause.LEFT_TO_JOB: Status.WAITING,
            Cause.RESEND: Status.RESENT,
        }.get(self, Status.REJECTED)


class NotAcceptedError(Exception):
    """Ends the verification of one delivery, and of no other."""

    def __init__(self, cause: Cause, detail: str) -> None:
        super().__init__(f"{cause}: {detail}")
        self.cause = cause
        self.detail = detail


def raise_first(faults: list[NotAcceptedError]) -> None:
    if faults:
        raise min(faults, key=lambda fault: list(Cause).index(fault.cause))
