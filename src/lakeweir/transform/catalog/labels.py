"""The comments and tags that the catalog asks for, less those that the warehouse has."""

from collections.abc import Collection, Iterator, Mapping

from lakeweir.core.ports import Label, Labelled, Relabel
from lakeweir.core.records import digest
from lakeweir.project.catalog import Personal
from lakeweir.transform.catalog.described import Table

_OURS = "weir_"
_LONGEST_TAG = 256
_REWRITTEN = (
    *("silver.quarantine", "ops.reconciliation_breaks"),
    *("ops.deliveries", "ops.decisions", "ops.break_decisions"),
)
"""Each run replaces these, so whatever they are given has to be paid for again each time."""

Wanted = Mapping[str | None, Label]
"""By column. The table's own is under None."""


def is_personal(personal: Personal | None) -> bool:
    return personal not in (None, "none")


def wanted_labels(table: Table, *, is_unity: bool) -> Wanted:
    if not is_unity:
        comments = {None: table.meaning} | {c.name: c.meaning for c in table.columns}
        return {column: Label(meaning) for column, meaning in comments.items()}
    if table.name in _REWRITTEN:
        return {None: Label(None, _tags(table.personal))}
    own = Label(table.meaning, _tags(table.personal, owner=table.owner, domain=table.domain))
    return {None: own} | {c.name: Label(c.meaning, _tags(c.personal)) for c in table.columns}


def fingerprints(table: str, wanted: Wanted) -> Iterator[str]:
    return (digest(table, column, w.comment) for column, w in wanted.items() if w.comment)


def difference(table: str, wanted: Wanted, found: Labelled, ours: Collection[str]) -> Relabel:
    """Where the catalog says nothing, somebody else's comment stays. So do all their tags."""
    change = Relabel(table, found.is_view)
    for column, label in wanted.items():
        has = found.labels.get(column, Label())
        is_ours = label.comment or digest(table, column, has.comment) in ours
        if is_ours and (has.comment or None) != label.comment:
            change.comments[column] = label.comment
        if new := {key: value for key, value in label.tags.items() if has.tags.get(key) != value}:
            change.tags[column] = new
        if stale := [key for key in has.tags if key.startswith(_OURS) and key not in label.tags]:
            change.untagged[column] = sorted(stale)
    return change


def _tags(personal: Personal | None, **texts: str | None) -> dict[str, str]:
    """A value has no line break, and no space at either end."""
    given = texts | {"personal": personal if is_personal(personal) else None}
    cut = {
        key: " ".join((text or "").split())[:_LONGEST_TAG].strip() for key, text in given.items()
    }
    return {_OURS + key: value for key, value in cut.items() if value}
