"""Guessing a key. An id of something else is unique in a small sample only by luck."""

import re
from collections.abc import Iterator, Sequence

from lakeweir.ingest.infer import vocabulary
from lakeweir.ingest.infer.draft import Draft, DraftColumn, Reason, guess

Key = Sequence[DraftColumn]
Candidates = Iterator[tuple[Key, str]]

_ENVELOPE = re.compile("(data|payload|resource|after)_")
_COUNTS_FROM = 100
"""At most, as on the second page of an export."""
_ID = "_?(id|key|no|nr|number|ref|reference)"


def guess_key(
    draft: Draft,
    entity: str,
    operation: DraftColumn | None,
    version: DraftColumn | None,
    *,
    is_state: bool,
) -> tuple[Key, Reason]:
    """The likeliest that, with the version, tells the sample's rows apart.

    Where rows are payments and not the state of things, a wrong key would cost money, and no key
    costs nothing. So those take an id that is named as the row's own, and is no counter.
    """
    rows = _distinct(draft.columns)
    for key, why in _candidates(draft, entity, operation, version, is_state=is_state):
        # Among states, one clash in a hundred is a fault of the file, and not of the key.
        if _distinct([*key, *filter(None, [version])]) >= (0.99 * rows if is_state else rows):
            # Both sides of a transfer may have one id.
            accounts = () if is_state else draft.named(vocabulary.ACCOUNT, "text")
            return [*[c for c in accounts if c.is_complete and c not in key][:1], *key], guess(why)
    return (), guess("no column is its row's id; see --key")


def enveloped_id(draft: Draft) -> DraftColumn | None:
    """Events about one payment each repeat its amount, so their own ids would count it twice."""
    ids = [c for c in draft.columns if c.name.endswith("_id") and _ENVELOPE.match(c.name)]
    return min((c for c in ids if c.is_complete), key=lambda c: c.name.count("_"), default=None)


def is_delete(operation: str | None) -> bool:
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
    if version and (enveloped := enveloped_id(draft)):
        yield [enveloped], "the id of what each event is about"
    first = [column for column in usable[:1] if operation or column is draft.columns[0]]
    own = _own_ids(usable, entity)
    ids = [*own, *(column for column in first if operation or _is_plain_id(column))]
    if not is_state:
        ids, own = ([c for c in each if not _is_counter(c)] for each in (ids, own))
    lines = [column for column in usable if vocabulary.LINE.search(column.label)]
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
    label = column.label
    is_shared = vocabulary.PSEUDONYM.search(label) or vocabulary.SHARED_ID.search(label)
    is_bare = re.fullmatch("no|nr|num|number|ref|reference", label)
    return bool(vocabulary.IDENTIFIER.search(label)) and not (is_shared or is_bare)


def _is_counter(column: DraftColumn) -> bool:
    """Such numbers may start again in the next file."""
    are_digits = all(value.isdecimal() and len(value) < 19 for value in column.filled)
    return are_digits and min(map(int, column.filled)) <= _COUNTS_FROM


def _carried_by_deletes(draft: Draft, operation: DraftColumn, usable: Key) -> Key:
    """Nothing, where deletes carry whole rows."""
    deletes = [row for row, value in enumerate(operation.values) if is_delete(value)]
    dropped = [c for c in draft.columns if c.filled and not any(c.values[row] for row in deletes)]
    return usable if deletes and len(dropped) > len(usable) else ()


def _distinct(columns: Key) -> int:
    return len(set(zip(*(column.values for column in columns), strict=True)))
