"""What people have decided about breaks."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from lakeweir.ports import Store
from lakeweir.records import Exact, Record, Value, create_record, read_records, timed_name

BREAK_DECISIONS = "break-decisions"


class WriteOff(Value):
    """It holds for this very difference. If that changes, the break is open again."""

    currency: str | None
    amount: Exact


class BreakDecision(Record):
    action: Literal["match", "accept"]
    check: str
    keys: tuple[str, ...]
    write_off: WriteOff | None = None
    reason: str
    decided_by: str
    decided_at: datetime


def record_break_decision(lake: Store, decision: BreakDecision) -> None:
    create_record(lake, f"{BREAK_DECISIONS}/{timed_name(decision.decided_at)}.json", decision)


def read_break_decisions(lake: Store) -> list[BreakDecision]:
    return read_records(lake, BREAK_DECISIONS, BreakDecision)


def matched_keys(decisions: Iterable[BreakDecision], check: str) -> dict[str, str]:
    """The key that each matched item now goes by: the first one named with it."""
    goes_by: dict[str, str] = {}
    for decision in decisions:
        if decision.action == "match" and decision.check == check:
            groups = [goes_by.get(key, key) for key in decision.keys]
            goes_by = {
                key: groups[0] if group in groups else group for key, group in goes_by.items()
            }
            goes_by |= dict.fromkeys(decision.keys, groups[0])
    return goes_by
