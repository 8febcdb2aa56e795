"""What one row says by itself: its values, and whether it is faulty, excluded or a delete marker.

Only the spellings that the histories use are known here. Silver's unit tests have the rest.
"""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal

REASONS = (
    "MALFORMED_ROW",
    "MISSING_KEY",
    "MISSING_REQUIRED",
    "BAD_VALUE",
    "AMBIGUOUS_VALUE",
    "LOST_PRECISION",
    "NOT_ALLOWED",
    "CHECK_FAILED",
    "PARENT_MISSING",
    "PARENT_QUARANTINED",
    "CONFLICTING_DUPLICATE",
)
BOOLEANS = {"true": True, "y": True, "1": True, "false": False, "n": False, "0": False}


class UnreadableError(Exception):
    pass


@dataclass(eq=False)
class Row:
    place: tuple[str, str, int]
    as_of: datetime
    values: dict = field(default_factory=dict)
    unreadable: set = field(default_factory=set)
    key: tuple | None = None
    version: object = None
    is_marker: bool = False
    occurrence: int | None = None
    fate: str | None = None  # a disposition, or a quarantine reason; none while the row is valid

    @property
    def content(self):
        return "deleted" if self.is_marker else tuple(self.values.values())

    @property
    def is_quarantined(self):
        return self.fate in REASONS


def read_row(entity, place, as_of, cells):
    row = Row(place, as_of)
    if len(cells) != len(entity.columns):
        row.fate = "MALFORMED_ROW"
        return row

    faults = {}
    for (name, column), cell in zip(entity.columns.items(), cells, strict=True):
        row.values[name], faults[name] = _read_cell(entity, name, column, cell.strip())
        if cell.strip() and row.values[name] is None:
            row.unreadable.add(name)
    faults = {name: fault for name, fault in faults.items() if fault}

    key = tuple(row.values[name] for name in entity.key)
    row.key = None if None in key else key
    row.version = {None: 0, "_as_of": as_of, **row.values}[entity.version]
    row.is_marker = bool(entity.deleted_when and entity.deleted_when(row.values))

    if row.is_marker:
        reasons = [faults[name] for name in (*entity.key, entity.version) if name in faults]
    elif _is_excluded(entity, row, faults):
        row.fate = "excluded"
        return row
    else:
        reasons = list(faults.values())
        reasons += [
            "CHECK_FAILED" for check in entity.checks.values() if check(row.values) is False
        ]
    row.fate = min(reasons, key=REASONS.index, default=None)
    return row


def _is_excluded(entity, row, faults):
    if not (where := entity.where):
        return False
    unlisted = {name for name in faults if entity.columns[name].allowed and row.values[name]}
    return not (row.unreadable | unlisted) & set(where.reads) and not where(row.values)


def _read_cell(entity, name, column, text):
    if not text:
        if name in entity.key:
            return None, "MISSING_KEY"
        return None, "MISSING_REQUIRED" if column.required or name == entity.version else None
    try:
        value = _typed(column.type, text)
    except UnreadableError as unreadable:
        return None, str(unreadable)
    if column.allowed:
        spelled = {allowed.lower(): allowed for allowed in column.allowed}
        return spelled.get(text.lower(), text), None if text.lower() in spelled else "NOT_ALLOWED"
    return value, "NOT_ALLOWED" if column.min is not None and value < column.min else None


def _typed(kind, text):
    if kind == "text":
        return text
    if kind == "boolean" and text.lower() in BOOLEANS:
        return BOOLEANS[text.lower()]
    if kind in ("integer", "money") and re.fullmatch(r"-?\d+(\.\d+)?", text):
        number = Decimal(text)
        if number != round(number, 2 if kind == "money" else 0):
            raise UnreadableError("LOST_PRECISION")
        return number
    if kind == "timestamp" and re.fullmatch(r"\d{4}-\d\d-\d\dT.*", text):
        return datetime.fromisoformat(text).astimezone(UTC)
    if kind == "timestamp" and re.fullmatch(r"0\d/0\d/\d{4}", text):
        raise UnreadableError("AMBIGUOUS_VALUE")
    raise UnreadableError("BAD_VALUE")
