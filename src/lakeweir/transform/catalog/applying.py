"""`weir catalog apply`: one statement reads what is there, and others send what differs."""

from lakeweir.core.errors import NothingBuiltError
from lakeweir.core.ports import Store, Warehouse
from lakeweir.transform.catalog.assembly import assemble
from lakeweir.transform.catalog.faults import require_sound
from lakeweir.transform.catalog.inheritance import Inheritance
from lakeweir.transform.catalog.labels import difference, fingerprints, is_personal, wanted_labels
from lakeweir.transform.catalog.state import Applied, read_state, update_state


def apply_catalog(
    known: Inheritance, lake: Store, warehouse: Warehouse, *, dry_run: bool = False
) -> Applied:
    require_sound(known)
    found = warehouse.labels()
    tables = assemble(known, {name: each.types for name, each in found.items()}).tables
    if not tables:
        raise NothingBuiltError
    wanted = {t.name: wanted_labels(t, is_unity=warehouse.has_tags) for t in tables}
    ours = set(read_state(lake).comments)
    changes = {
        name: warehouse.relabelling(difference(name, labels, found[name], ours))
        for name, labels in wanted.items()
    }
    statements = [statement for each in changes.values() for statement in each]
    if not dry_run:
        written = {mark for name, labels in wanted.items() for mark in fingerprints(name, labels)}
        # Noted first, so that what a failed apply did write is still known to be ours.
        update_state(lake, comments=tuple(sorted(ours | written)))
        warehouse.relabel(statements)
        update_state(lake, comments=tuple(sorted(written)))
    return Applied(
        objects=len(tables),
        columns=sum(len(table.columns) for table in tables),
        personal_objects=tuple(table.name for table in tables if is_personal(table.personal)),
        changed_objects=tuple(name for name, each in changes.items() if each),
        statements=tuple(statements),
    )
