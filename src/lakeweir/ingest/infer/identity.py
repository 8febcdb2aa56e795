"""What makes two rows the same record, and which of them is the newer."""

import re

from lakeweir.ingest.infer import vocabulary
from lakeweir.ingest.infer.draft import Choice, Draft, DraftColumn, Reason, guess
from lakeweir.ingest.infer.keys import Key, enveloped_id, guess_key, is_delete
from lakeweir.ingest.infer.writing import in_sql

_OPERATIONS = re.compile("(?i)[icurd]|(insert|create|update|upsert|read|delete)(e?d)?")
_CORRECTIONS = (
    "If a later export may correct a row, add `version: _as_of`, and deliver with --as-of."
)


def choose_identity(
    draft: Draft, entity: str, given: Key | None, *, is_snapshot: bool, is_pending: str | None
) -> None:
    """A key that is `given` and empty stands for rows that have none."""
    operation = None if is_snapshot else _operation(draft)
    version = None if is_snapshot else _version(draft, operation)
    is_state = is_snapshot or bool(operation or version) or not draft.amount
    key, reason = (
        (given, None)
        if given is not None
        else guess_key(draft, entity, operation, version, is_state=is_state)
    )
    if is_snapshot:
        draft.options["kind"] = Choice("snapshot", Reason("each delivery is the whole table"))
    elif not key:
        draft.options["kind"] = Choice("lines", reason)
        if "balance" in draft.options:
            overlap = Reason("with their balances equal too, equal lines are the same line")
            draft.options["files_overlap"] = Choice(True, overlap)
    else:
        draft.options["kind"] = Choice("events", Reason("one current row for each key"))
    if key:
        draft.options["key"] = Choice([column.name for column in key], reason)
    if key and not is_snapshot:
        version = None if version in key else version
        _choose_changes(draft, operation, version or _stage(draft, is_pending))
    _require(draft, operation)


def _choose_changes(
    draft: Draft, operation: DraftColumn | None, version: DraftColumn | None
) -> None:
    if version:
        draft.options["version"] = Choice(version.name, guess("of a key's rows, the highest wins"))
    else:
        draft.advice.append(_CORRECTIONS)
    flag = next((c for c in draft.columns if vocabulary.DELETION.search(c.name)), None)
    if operation:
        condition = f"{in_sql(operation.name)} ilike 'd%'"
    elif flag and flag.type in ("boolean", "date", "timestamp"):
        condition = in_sql(flag.name) + ("" if flag.type == "boolean" else " is not null")
    else:
        return
    draft.options["deleted_when"] = Choice(condition, guess("such a row removes its key"))


def _stage(draft: Draft, is_pending: str | None) -> DraftColumn | None:
    """So that a line which was pending gives way to its booked one, under the same id."""
    if not is_pending:
        return None
    options: dict[str, object] = {"compute": f"case when {is_pending} then 0 else 1 end"}
    reasons = [Reason("a booked line replaces its pending one")]
    draft.columns.append(DraftColumn(draft.free_name("stage"), [], "integer", options, reasons))
    return draft.columns[-1]


def _operation(draft: Draft) -> DraftColumn | None:
    """Of change capture. Without a U, its letters could be credit, debit and interest."""
    for column in draft.of_type("text"):
        said = set(column.filled)
        changes = {value[0].lower() for value in said}
        is_named = re.search("(^|_)op$|operation", column.name)
        is_telling = changes != {"c", "d"} if is_named else changes > {"u"}
        if column.is_complete and is_telling and all(map(_OPERATIONS.fullmatch, said)):
            return column
    return None


def _version(draft: Draft, operation: DraftColumn | None) -> DraftColumn | None:
    ordered = [c for c in draft.of_type("timestamp", "integer", "date") if c.is_complete]
    named = [
        column
        for column in ordered
        if vocabulary.CHANGE.search(column.name) and not column.name.endswith("by")
    ]
    if operation or enveloped_id(draft):
        named += [column for column in ordered if column.type == "timestamp"]
    return named[0] if named else None


def _require(draft: Draft, operation: DraftColumn | None) -> None:
    """So that a row without its amount or its day is quarantined, and not summed as nothing."""
    for column in (*draft.needed, *draft.of_type("date", "timestamp")[:1]):
        operations = operation.values if operation else [None] * len(column.values)
        rows = zip(column.values, operations, strict=True)
        if column.filled and all(value or is_delete(done) for value, done in rows):
            column.options["required"] = True
