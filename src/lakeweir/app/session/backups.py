"""Back up a session's lake, restore one, and tell its backups of erasures."""

import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from lakeweir.app.bootstrap.local import Laptop, open_backup_folder
from lakeweir.app.session.local import LocalSession, now
from lakeweir.core.errors import ServiceError, UsageError, WeirError
from lakeweir.core.ports import Leases, Store
from lakeweir.core.records import DamagedError, Value
from lakeweir.erasure import Erasure, Purge
from lakeweir.pipeline import backup
from lakeweir.pipeline.state import read_current_state
from lakeweir.pipeline.totals import Difference, differences
from lakeweir.project.layout import Layout

# An emulator on this machine has the account's name in its path.
_CONTAINER = re.compile(r"https://(127\.0\.0\.1:\d+/\w+|[\w.-]+(:\d+)?)/[a-z0-9-]{3,63}")
_PURGED = "a delivery has been purged since the backup"
_DRAFTS = ".drafts"


class Told(NamedTuple):
    place: str
    taken_at: datetime | None
    """None if no backup has finished there. It may hold files all the same."""
    is_told: bool


class Restored(Value):
    folder: Path
    taken_at: datetime | None
    files: int
    damaged: tuple[str, ...]
    erasures_added: int
    caveats: tuple[str, ...]
    is_built: bool = False
    unbuilt: tuple[str, ...] = ()
    compared: int = 0
    differences: tuple[Difference, ...] = ()

    @property
    def is_sound(self) -> bool:
        """False for a damaged file, or for a difference that nothing explains."""
        return not self.damaged and (bool(self.caveats) or not (self.differences or self.unbuilt))


@dataclass(frozen=True)
class _Place:
    name: str
    store: Store
    leases: Leases
    folder: Path | None = None


def back_up(session: LocalSession, destination: str, *, recheck: bool = False) -> backup.Taken:
    lake, place = session.lake, _open(destination)
    _refuse_unfit(session, place)
    if not next(lake.list(), None):
        raise UsageError("The lake is empty, so there is nothing to back up.")
    version = None
    if not session.is_local:
        from lakeweir.transform.project_files import project_version

        version = project_version(session.loaded)
    with session.progress() as report:
        given = session.layout, session.env, lake, place.store, place.name, now
        taking = backup.Backup(*given, session.warehouse_index(), version, report)
        taking.claim()
        with place.leases.hold("backup") as is_held:
            if not is_held:
                raise ServiceError(f"Another backup to {place.name} is under way. Try again later.")
            if place.folder:  # What a killed backup was writing may since have been erased.
                with suppress(FileNotFoundError):
                    shutil.rmtree(place.folder / _DRAFTS)
            return taking.take(recheck=recheck)


def restore(session: LocalSession, source: str, folder: Path, *, build: bool = True) -> Restored:
    """Restore a backup into a new project. The session's own lake only adds its erasures."""
    own = session.lake if session.is_in_project else None
    place, layout = _open(source), Layout(folder.resolve())
    if layout.root.exists() and (not layout.root.is_dir() or any(layout.root.iterdir())):
        raise UsageError(f"{folder} is not an empty folder. A restore overwrites nothing.")
    if place.folder and layout.root.is_relative_to(place.folder):
        raise UsageError(f"{folder} is inside the backup. Name a folder outside it.")
    inventory = backup.read_inventory(place.store, place.name)
    erasures = {}
    with suppress(DamagedError):  # That lake may be why a restore is needed.
        if own and _is_of(own, inventory):
            erasures = backup.erasures_in(own)
    lake, project = Laptop(layout).lake(), open_backup_folder(layout.root)[0]
    with session.progress() as report:
        damaged, added = backup.bring_back(
            place.store, place.name, inventory, lake, project, erasures, report
        )
    shutil.rmtree(layout.root / _DRAFTS, ignore_errors=True)
    restored = Restored(
        folder=layout.root,
        taken_at=inventory.taken_at,
        files=len(inventory.lake) + len(inventory.project) - len(damaged),
        damaged=damaged,
        erasures_added=sum(path.startswith((Erasure.folder, Purge.folder)) for path in added),
        caveats=inventory.caveats + (_PURGED,) * any(p.startswith(Purge.folder) for p in added),
    )
    return _built(session, restored, inventory) if build and not damaged else restored


def pass_on_erasures(session: LocalSession) -> list[Told]:
    """Copy the lake's erasures to each of its backups that can be reached, for a restore to add."""
    known, erasures = backup.read_backups(session.lake), backup.erasures_in(session.lake)
    told = []
    for name, destination in sorted(known.destinations.items()) if known else ():
        is_told = False
        with suppress(WeirError, OSError, ModuleNotFoundError):
            store = _open(name).store
            if (inventory := backup.find_inventory(store)) and _is_of(session.lake, inventory):
                backup.tell_of_erasures(store, erasures)
                is_told = True
        told.append(Told(name, destination.taken_at, is_told))
    return told


def _built(session: LocalSession, restored: Restored, inventory: backup.Inventory) -> Restored:
    """Build the tables as of the backup's last run. Nothing is pulled, and no alert is sent."""
    session.note_step("Building the tables")
    new = LocalSession(restored.folder)
    try:
        as_of = None if inventory.caveats else inventory.as_of
        new.runner.run(full_refresh=False, as_of=as_of, confirmation=None)
    except WeirError:
        session.note(f"The files are in {restored.folder}, but its tables could not be built.")
        raise
    state = read_current_state(new.lake)
    return restored.changed(
        is_built=True,
        unbuilt=tuple(step.step for step in state.unbuilt),
        compared=len(inventory.totals),
        differences=differences(inventory.totals, state.ladder),
    )


def _is_of(lake: Store, inventory: backup.Inventory) -> bool:
    known = backup.read_backups(lake)
    return known is not None and known.lake_id == inventory.backups.lake_id


def _open(place: str) -> _Place:
    if not place.strip():
        raise UsageError("Name the backup's folder, or its Blob container's URL.")
    if "://" not in place:
        folder = Path(place).expanduser().resolve()
        return _Place(str(folder), *open_backup_folder(folder), folder)
    if not _CONTAINER.fullmatch(url := place.rstrip("/")):
        raise UsageError(
            "Expected a folder, or a container as https://ACCOUNT.blob.core.windows.net/NAME, "
            "with no path, key or token after it."
        )
    from lakeweir.app.bootstrap.azure import open_backup_container

    return _Place(url, *open_backup_container(url))


def _refuse_unfit(session: LocalSession, place: _Place) -> None:
    if (folder := place.folder) is None:
        accounts = (each.storage for each in session.settings.environments.values())
        account, _, container = place.name.rpartition("/")
        if account in accounts and re.fullmatch("lake|export|landing(-.*)?", container):
            raise UsageError(f"{place.name} is an environment's own container. Name another.")
    elif any(map(folder.is_relative_to, (session.layout.root, session.layout.lake.resolve()))):
        raise UsageError(f"{folder} is inside the project, and would be lost with it.")
    elif folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is not a folder.")
    elif not folder.parent.is_dir():
        raise UsageError(f"{folder.parent} does not exist. Is its disk connected?")
