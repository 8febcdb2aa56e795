"""Masking a quarantined row. It failed its rules, so a field may hold another column's value."""

import json
import re

from lakeweir.core.causes import Cause
from lakeweir.core.escaping import MASKED
from lakeweir.core.records import Value
from lakeweir.ingest.binding import bound_columns
from lakeweir.outputs.report.mask import Mask
from lakeweir.project.rules.entities import NUMBERS, TIMES, Entity

_LONGEST = 60
_SUBJECTS: dict[str, str] = {
    Cause.MALFORMED_ROW: "the line",
    Cause.CONFLICTING_DUPLICATE: "its key",
}
_LOOKS = {
    **dict.fromkeys(NUMBERS, r"[-+−(]?[\d.,]{1,20}[-)]?"),
    **dict.fromkeys(TIMES, r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}([T ][\d:.+\-Z ]{1,24})?"),
    "boolean": "(?i)true|false|yes|no|1|0",
}


class Field(Value):
    name: str
    text: str
    is_masked: bool
    is_at_fault: bool


class RawRecord(Value):
    fields: tuple[Field, ...] = ()
    undeclared: int = 0
    """Fields that no rule reads. Not even their names are shown, which may be data too."""
    fault: str


def masked_record(
    name: str, entity: Entity, mask: Mask, *, reason: str, column: str, detail: str, raw: str | None
) -> RawRecord:
    cells = {} if reason == Cause.MALFORMED_ROW else _cells(raw)
    readers = {h: [c for c in entity.read_columns if bound_columns(entity, c, [h])] for h in cells}
    at_fault = set(column.split(", "))
    # Where one field does not fit, they may all have moved along, and free text fits anything.
    may_have_moved = not mask.shows(f"silver.{name}", entity.read_columns) and not all(
        _fits(entity, readers[header][0], text) for header, text in cells.items() if readers[header]
    )

    def field(header: str, text: str) -> Field:
        own = readers[header][0]
        is_at_fault = not at_fault.isdisjoint(readers[header])
        is_unread = is_at_fault and not reason.startswith("PARENT")
        if not mask.shows(f"silver.{name}", readers[header]):
            shown = MASKED
        elif (
            is_unread or not _fits(entity, own, text) or (may_have_moved and _is_free(entity, own))
        ):
            shown = _shape(_cut(text))
        else:
            return Field(name=own, text=_cut(text), is_masked=False, is_at_fault=is_at_fault)
        return Field(name=own, text=shown, is_masked=True, is_at_fault=is_at_fault)

    order = list(entity.columns)
    fields = (field(header, text) for header, text in cells.items() if readers[header])
    return RawRecord(
        fields=tuple(sorted(fields, key=lambda each: order.index(each.name))),
        undeclared=sum(not columns for columns in readers.values()),
        fault=f"{column or _SUBJECTS.get(reason, '')} {_without_value(detail)}".strip(),
    )


def _without_value(detail: str) -> str:
    """Return a fault's detail without the quoted value that may open it."""
    if not detail.startswith('"'):
        return detail
    words = re.fullmatch(r'".*" ([a-z].*)', detail, re.DOTALL)
    return words[1] if words else MASKED


def _cells(raw: str | None) -> dict[str, str]:
    try:
        cells = json.loads(raw or "")
    except ValueError:
        return {}
    return {k: str(v) for k, v in cells.items() if v is not None} if isinstance(cells, dict) else {}


def _fits(entity: Entity, column: str, text: str) -> bool:
    rules, text = entity.columns[column], text.strip()
    if rules.allowed:
        return text.lower() in (each.lower() for each in rules.allowed)
    if column in entity.currency_columns:
        return bool(re.fullmatch("[A-Z]{3}", text))
    return bool(re.fullmatch(_LOOKS.get(rules.type, "(?s).*"), text))


def _is_free(entity: Entity, column: str) -> bool:
    rules = entity.columns[column]
    is_bound = rules.allowed or column in (*entity.key, *entity.currency_columns)
    return rules.type == "text" and not is_bound


def _shape(text: str) -> str:
    """Return a value's shape, such as `9,9A` for `1,5O`, which shows only what is wrong with it."""

    def stand_in(character: str) -> str:
        if character.isdigit():
            return "9"
        if character == "…" or (character.isascii() and not character.isalpha()):
            return character
        return "A" if character.isupper() else "a"

    return "".join(map(stand_in, text))


def _cut(text: str) -> str:
    return text[:_LONGEST] + "…" * (len(text) > _LONGEST)
