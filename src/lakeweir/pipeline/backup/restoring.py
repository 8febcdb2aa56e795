"""Write a backup's files into a new project, checking each one's hash."""

from collections.abc import Callable, Mapping
from contextlib import suppress

from lakeweir.core.ports import ChangedError, Store
from lakeweir.core.records import drafted
from lakeweir.ingest.integrity import Hashed
from lakeweir.pipeline.backup.destinations import Destination, remember
from lakeweir.pipeline.backup.erasures import add_erasures, erasures_in
from lakeweir.pipeline.backup.inventory import Copied, Inventory

_SETTINGS = "weir.yml"


def bring_back(
    backup: Store,
    place: str,
    inventory: Inventory,
    lake: Store,
    project: Store,
    erasures: Mapping[str, bytes],
    report: Callable[[str, int, int], None],
) -> tuple[list[str], list[str]]:
    """Restore every sound file. Return the damaged ones, and the erasures that were added.

    weir.yml comes last, so a restore that is cut short leaves nothing that passes for a project.
    """
    damaged = []
    for done, (path, copied) in enumerate(inventory.lake.items()):
        report("Restoring", done, len(inventory.lake))
        if not _fetch(backup, copied, lake, path):
            damaged.append(f".weir/lake/{path}")
    remember(lake, {place: Destination.of(inventory.taken_at, lake.list())}, inventory.backups)
    added = add_erasures(lake, {**erasures_in(backup), **erasures})
    for path in sorted(inventory.project, key=_SETTINGS.__eq__):
        if not _fetch(backup, inventory.project[path], project, path):
            damaged.append(path)
    return damaged, added


def _fetch(backup: Store, copied: Copied, target: Store, path: str) -> bool:
    if entry := backup.stat(copied.place):
        with suppress(ChangedError), backup.open(entry) as source, drafted(target, path) as draft:
            return Hashed(source, draft).finish() == copied.sha256 and draft.create()
    return False
