"""A person's word that figures may go: `weir run --confirm CODE`.

A code stands for one loss, so a flag that is left in a script confirms nothing else.
"""

import re
from datetime import datetime

from lakeweir.core.ports import Store
from lakeweir.core.records import Record, create_record, digest, timed_name


class Confirmation(Record):
    codes: tuple[str, ...]
    reason: str
    decided_by: str
    decided_at: datetime
    confirmed: tuple[str, ...] = ()
    """What was given up."""


def code_for(*loss: object) -> str:
    return digest(*loss)[:8]


def command_for(code: str) -> str:
    return f"`weir run --confirm {code} --reason TEXT`"


def codes_in(advice: str) -> list[str]:
    return re.findall(r"`weir run --confirm (\w+)", advice)


def confirm(lake: Store, given: Confirmation | None, code: str, *loss: str) -> bool:
    """Says whether this loss is confirmed, and records it if so."""
    if given is None or code not in given.codes:
        return False
    record = given.changed(codes=(code,), confirmed=loss)
    create_record(lake, f"confirmations/{timed_name(given.decided_at)}.json", record)
    return True
