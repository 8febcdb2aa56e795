"""The report's quarantine by reason, and its rows, masked."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from operator import itemgetter

from lakeweir.core.causes import Cause
from lakeweir.core.escaping import MASKED
from lakeweir.core.ports import Row
from lakeweir.core.records import Value
from lakeweir.ingest.binding import bound_columns
from lakeweir.outputs.report.bounded import Bounded
from lakeweir.outputs.report.first_screen.owners import Owners
from lakeweir.outputs.report.mask import Mask, cut
from lakeweir.project.rules.entities import NUMBERS, TIMES, Entity
from lakeweir.reconcile.gold import Gold

MOST_ROWS = 5_000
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
    is_at_fault: bool


class RawRecord(Value):
    fields: tuple[Field, ...] = ()
    undeclared: int = 0
    """How many fields no rule reads. Even their names are hidden, since those may be data."""
    fault: str


@dataclass(frozen=True)
class QuarantinedRow:
    entity: str
    delivery: str
    reason: Cause
    place: str
    """Its file, row and delivery, worded as a break cites them."""
    owner: str
    record: RawRecord


@dataclass(frozen=True)
class Reason:
    reason: Cause
    by_entity: tuple[tuple[str, int], ...]
    rows: int


@dataclass(frozen=True)
class Quarantine:
    reasons: tuple[Reason, ...]
    rows: Bounded[QuarantinedRow]


def quarantine_counts(gold: Gold) -> list[Row]:
    queries = gold.queries
    return queries.run("quarantine_by_delivery") if "silver.quarantine" in queries.tables else []


def quarantine_of(counts: list[Row], gold: Gold, mask: Mask, owners: Owners) -> Quarantine:
    by_reason: dict[str, Counter[str]] = {}
    for count in counts:
        by_reason.setdefault(count["reason"], Counter())[count["entity"]] += count["records"]
    reasons = [
        Reason(Cause(reason), tuple(sorted(own.items(), key=lambda p: (-p[1], p[0]))), own.total())
        for reason, own in by_reason.items()
    ]
    found = gold.queries.run("quarantined_rows", limit=MOST_ROWS) if counts else []
    owner_of = {name: owners.of(f"silver.{name}") for name in gold.entities}
    rows = (
        QuarantinedRow(
            entity=row["entity"],
            delivery=row["_delivery"],
            reason=Cause(row["reason"]),
            place=f"{row['_source_file']} row {row['_source_row']} in {row['_delivery']}",
            owner=owner_of[row["entity"]],
            record=_masked_record(row, gold.entities[row["entity"]], mask),
        )
        for row in sorted(
            found, key=itemgetter("entity", "_delivery", "_source_file", "_source_row")
        )
        if row["entity"] in gold.entities
    )
    return Quarantine(
        tuple(sorted(reasons, key=lambda each: (-each.rows, each.reason))),
        Bounded(tuple(rows), sum(each.rows for each in reasons)),
    )


def _masked_record(row: Row, entity: Entity, mask: Mask) -> RawRecord:
    """Mask a row's fields. It failed its rules, so a field may hold another column's value."""
    name, reason = row["entity"], row["reason"]
    column, detail = row["column_name"] or "", row["detail"] or ""
    cells = {} if reason == Cause.MALFORMED_ROW else _cells(row["raw_record"])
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
            shown = _shape(cut(text))
        else:
            shown = cut(text)
        return Field(name=own, text=shown, is_at_fault=is_at_fault)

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
    """Mask a value's digits and letters but keep its format, so that `1,5O` becomes `#,#•`."""

    def stand_in(character: str) -> str:
        if character.isdigit():
            return "#"
        if character == "…" or (character.isascii() and not character.isalpha()):
            return character
        return "•"

    return "".join(map(stand_in, text))
