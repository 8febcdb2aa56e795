"""Choose an entity's kind, key and version: which rows are one record, and which is newer."""

import re
from collections.abc import Iterator, Sequence

from lakeweir.ingest.infer import vocabulary
from lakeweir.ingest.infer.draft import Choice, Draft, DraftColumn, Reason, guess
from lakeweir.ingest.infer.writing import in_sql

_OPERATIONS = re.compile("(?i)[icurd]|(insert|create|update|upsert|read|delete)(e?d)?")
_CORRECTIONS = (
    "If a later export may correct a row, add `version: _as_of`, and deliver with --as-of."
)
Key = Sequence[DraftColumn]
Candidates = Iterator[tuple[Key, str]]

_ENVELOPE = re.compile("(data|payload|resource|after)_")
_COUNTS_FROM = 100
"""The highest number that a counter may start at, as on the second page of an export."""
_ID = "_?(id|key|no|nr|number|ref|reference)"


def choose_identity(
    draft: Draft, entity: str, given: Key | None, *, is_snapshot: bool, is_pending: str | None
) -> None:
    """Choose the kind, key and version. An empty `given` key says that rows have none."""
    operation = None if is_snapshot else _operation(draft)
    version = None if is_snapshot else _version(draft, operation)
    is_state = is_snapshot or bool(operation or version) or not draft.amount
    key, reason = given, None
    if key is None:
        candidates = _candidates(draft, entity, operation, version, is_state=is_state)
        key, reason = _guess_key(draft, candidates, version, is_state=is_state)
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
    """Add a computed version, so that a booked line replaces its pending one."""
    if not is_pending:
        return None
    options: dict[str, object] = {"compute": f"case when {is_pending} then 0 else 1 end"}
    reasons = [Reason("a booked line replaces its pending one")]
    draft.columns.append(DraftColumn(draft.free_name("stage"), [], "integer", options, reasons))
    return draft.columns[-1]


def _operation(draft: Draft) -> DraftColumn | None:
    """Find a change-data-capture column of I/U/D codes. A mere C/D may mean credit and debit."""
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
    named = [c for c in ordered if vocabulary.CHANGE.search(c.name) and not c.name.endswith("by")]
    if operation or _enveloped_id(draft):
        named += [column for column in ordered if column.type == "timestamp"]
    return named[0] if named else None


def _require(draft: Draft, operation: DraftColumn | None) -> None:
    """Mark the amount and first date columns `required`, so rows without them are quarantined."""
    for column in (*draft.needed, *draft.of_type("date", "timestamp")[:1]):
        operations = operation.values if operation else [None] * len(column.values)
        rows = zip(column.values, operations, strict=True)
        if column.filled and all(value or _is_delete(done) for value, done in rows):
            column.options["required"] = True


def _guess_key(
    draft: Draft, candidates: Candidates, version: DraftColumn | None, *, is_state: bool
) -> tuple[Key, Reason]:
    """Return the likeliest key that, together with the version, is unique in the sample.

    Where rows are payments and not the state of things, a wrong key would cost money, and no key
    costs nothing. So those take an id that is named as the row's own, and is no counter.
    """
    rows = _distinct(draft.columns)
    for key, why in candidates:
        # Among states, one clash in a hundred is a fault of the file, and not of the key.
        if _distinct([*key, *filter(None, [version])]) >= (0.99 * rows if is_state else rows):
            # Both sides of a transfer may have one id.
            accounts = () if is_state else draft.named(vocabulary.ACCOUNT, "text")
            return [*[c for c in accounts if c.is_complete and c not in key][:1], *key], guess(why)
    return (), guess("no column is its row's id; see --key")


def _enveloped_id(draft: Draft) -> DraftColumn | None:
    """Find a payload's id, like `data_id`. Keying on the event's id would count an amount twice."""
    ids = [c for c in draft.columns if c.name.endswith("_id") and _ENVELOPE.match(c.name)]
    return min((c for c in ids if c.is_complete), key=lambda c: c.name.count("_"), default=None)


def _is_delete(operation: str | None) -> bool:
    return (operation or "").lower().startswith("d")


def _candidates(
    draft: Draft,
    entity: str,
    operation: DraftColumn | None,
    version: DraftColumn | None,
    *,
    is_state: bool,
) -> Candidates:
    complete = [column for column in draft.of_type("text", "integer") if column.is_complete]
    usable = [column for column in complete if column not in (operation, version)]
    if operation and (carried := _carried_by_deletes(draft, operation, usable)):
        yield carried, "all that a delete carries"
    if version and (enveloped := _enveloped_id(draft)):
        yield [enveloped], "the id of what each event is about"
    first = [column for column in usable[:1] if operation or column is draft.columns[0]]
    own = _own_ids(usable, entity)
    ids = [*own, *(column for column in first if operation or _is_plain_id(column))]
    if not is_state:
        ids, own = ([c for c in each if not _is_counter(c)] for each in (ids, own))
    lines = [column for column in usable if column.label_has(vocabulary.LINE)]
    # Until an order has two lines, its id looks like the line's.
    is_itemised = draft.named(vocabulary.QUANTITY, "integer", "decimal") or lines
    sure = ids if is_state else [c for c in own if c.label == "id" or not is_itemised]
    yield from (([column], "an id, unique in the sample") for column in sure)
    for document in ids:
        yield from (([document, c], "a document and its line") for c in lines if c is not document)


def _own_ids(columns: list[DraftColumn], entity: str) -> list[DraftColumn]:
    own = "|".join(f"{name.removesuffix('s')}s?" for name in (entity, entity.split("_")[-1]))
    patterns = (f"id|({own}){_ID}", f"(balance_)?({vocabulary.OWN_ID}){_ID}", own)
    named = (c for pattern in patterns for c in columns if re.fullmatch(pattern, c.name))
    # A payment's reference is whatever its payer wrote, and the same each month.
    return [column for column in named if not re.match("payment_?ref", column.name)]


def _is_plain_id(column: DraftColumn) -> bool:
    is_shared = column.label_has(vocabulary.PSEUDONYM, vocabulary.SHARED_ID)
    is_bare = re.fullmatch("no|nr|num|number|ref|reference", column.label)
    return column.label_has(vocabulary.IDENTIFIER) and not (is_shared or is_bare)


def _is_counter(column: DraftColumn) -> bool:
    # Such numbers may start again in the next file.
    are_digits = all(value.isdecimal() and len(value) < 19 for value in column.filled)
    return are_digits and min(map(int, column.filled)) <= _COUNTS_FROM


def _carried_by_deletes(draft: Draft, operation: DraftColumn, usable: Key) -> Key:
    """Return the few columns that delete rows fill, as a likely key. Empty if they fill most."""
    deletes = [row for row, value in enumerate(operation.values) if _is_delete(value)]
    dropped = [c for c in draft.columns if c.filled and not any(c.values[row] for row in deletes)]
    return usable if deletes and len(dropped) > len(usable) else ()


def _distinct(columns: Key) -> int:
    return len(set(zip(*(column.values for column in columns), strict=True)))
