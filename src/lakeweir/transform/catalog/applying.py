"""Writes the catalog to the warehouse as comments, tags and masks, for `weir catalog apply`."""

from collections.abc import Collection, Iterator, Mapping

from lakeweir.core.errors import NothingBuiltError
from lakeweir.core.ports import Label, Labelled, Relabel, Store, Warehouse
from lakeweir.core.records import digest
from lakeweir.project.catalog import Personal
from lakeweir.transform.catalog.assembly import assemble
from lakeweir.transform.catalog.described import Table
from lakeweir.transform.catalog.faults import require_sound
from lakeweir.transform.catalog.inheritance import Inheritance
from lakeweir.transform.catalog.state import Applied, read_state, update_state

_OURS = "weir_"
_LONGEST_TAG = 256
_REWRITTEN = (
    *("silver.quarantine", "ops.reconciliation_breaks"),
    *("ops.deliveries", "ops.decisions", "ops.break_decisions"),
)
"""Tables that each run replaces, so that every label on them costs a statement per run."""
_CLOSED = ("bronze.", "set_aside.")
"""Schemas that need no masks, since only those who may see personal data can read them."""

Wanted = Mapping[str | None, Label]
"""Labels by column. The table's own label is under None."""


def apply_catalog(
    known: Inheritance, lake: Store, warehouse: Warehouse, *, dry_run: bool = False
) -> Applied:
    require_sound(known)
    found = warehouse.labels()
    tables = assemble(known, {name: each.types for name, each in found.items()}).tables
    if not tables:
        raise NothingBuiltError
    wanted = {t.name: _wanted_labels(t, is_unity=warehouse.has_tags) for t in tables}
    ours = set(read_state(lake).comments)
    changes = {
        name: warehouse.relabelling(_difference(name, labels, found[name], ours))
        for name, labels in wanted.items()
    }
    personal = {
        table.name: {
            c.name: None if c.personal is None else c.personal != "none" for c in table.columns
        }
        for table in tables
        if not table.name.startswith(_CLOSED)
    }
    masks = warehouse.masking(personal, found)
    # Masks go first, so that a refused comment cannot keep one off.
    statements = [statement for each in (*masks.values(), *changes.values()) for statement in each]
    if not dry_run:
        written = {mark for name, labels in wanted.items() for mark in _fingerprints(name, labels)}
        # Noted first, so that what a failed apply did write is still known to be ours.
        update_state(lake, comments=tuple(sorted(ours | written)))
        warehouse.relabel(statements)
        update_state(lake, comments=tuple(sorted(written)))
    return Applied(
        objects=len(tables),
        columns=sum(len(table.columns) for table in tables),
        personal_objects=tuple(table.name for table in tables if _is_personal(table.personal)),
        changed_objects=tuple(name for name, each in changes.items() if each or masks.get(name)),
        statements=tuple(statements),
    )


def _is_personal(personal: Personal | None) -> bool:
    return personal not in (None, "none")


def _wanted_labels(table: Table, *, is_unity: bool) -> Wanted:
    if not is_unity:
        comments = {None: table.meaning} | {c.name: c.meaning for c in table.columns}
        return {column: Label(meaning) for column, meaning in comments.items()}
    if table.name in _REWRITTEN:
        return {None: Label(None, _tags(table.personal))}
    own = Label(table.meaning, _tags(table.personal, owner=table.owner, domain=table.domain))
    return {None: own} | {c.name: Label(c.meaning, _tags(c.personal)) for c in table.columns}


def _fingerprints(table: str, wanted: Wanted) -> Iterator[str]:
    return (digest(table, column, w.comment) for column, w in wanted.items() if w.comment)


def _difference(table: str, wanted: Wanted, found: Labelled, ours: Collection[str]) -> Relabel:
    """Return the comments and tags to change. Only those that Lakeweir wrote are removed."""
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
    """Return the `weir_` tags, with values trimmed and on one line as the warehouse requires."""
    given = texts | {"personal": personal if _is_personal(personal) else None}
    cut = {k: " ".join((text or "").split())[:_LONGEST_TAG].strip() for k, text in given.items()}
    return {_OURS + key: value for key, value in cut.items() if value}
