"""Work out what an upgrade would do to each file, and change nothing."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import PurePosixPath

from packaging.version import Version

from lakeweir.core.errors import UsageError
from lakeweir.core.records import digest
from lakeweir.project.files import read_plain
from lakeweir.project.layout import Layout
from lakeweir.project.scaffold.release import WORKFLOW, Release, base_of, installed_release
from lakeweir.project.upgrade.merge import has_conflict, merge


class Action(StrEnum):
    ADDED = "added"
    REPLACED = "replaced"
    MERGED = "merged"
    REMOVED = "removed"
    CONFLICT = "conflict"
    KEPT = "kept"
    """The release dropped it, and the user has edited it."""
    SKIPPED = "skipped"
    """The release changed it, and the user has deleted it or its folder."""


@dataclass(frozen=True)
class Change:
    path: str
    action: Action
    before: str | None
    after: str | None

    @property
    def is_written(self) -> bool:
        return self.before != self.after


@dataclass(frozen=True)
class Upgrade:
    base: Release
    target: Release
    """The base for the next upgrade."""
    changes: tuple[Change, ...]

    @property
    def writes(self) -> list[Change]:
        return [change for change in self.changes if change.is_written]

    @property
    def conflicts(self) -> list[Change]:
        return [change for change in self.changes if change.action == Action.CONFLICT]

    @property
    def begun(self) -> Release:
        """The merge base to save during the writes, so an interrupted upgrade can resume."""
        results = {digest(c.path, c.after, self.target.files.get(c.path)) for c in self.writes}
        return self.base.changed(merged=tuple(sorted({*self.base.merged, *results})))


def plan_upgrade(layout: Layout, *, workflows: bool = False) -> Upgrade:
    base = base_of(layout)
    release = installed_release(workflows=workflows or WORKFLOW in base.files)
    if Version(base.version) > Version(release.version):
        raise UsageError(
            f"This project has the files of Lakeweir {base.version}, and {release.version} is "
            f"installed. A project does not go back: install {base.version} or later."
        )
    given = dict(base.files)
    if workflows and not (layout.root / WORKFLOW).exists():
        given.pop(WORKFLOW, None)  # It is asked for, even if it was once deleted.
    deleted = _deleted_folders(layout, given)
    changes, files = [], dict(release.files)
    for path in sorted(given.keys() | release.files.keys()):
        old, new, yours = given.get(path), release.files.get(path), read_plain(layout.root / path)
        if digest(path, yours, new) in base.merged:
            old = new
        if yours and has_conflict(yours):
            # Whatever this release changes in it is merged once the conflict is resolved.
            changes.append(Change(path, Action.CONFLICT, yours, yours))
            files |= {} if old is None else {path: old}
        elif new not in (old, yours):
            is_deleted = old is not None or not deleted.isdisjoint(PurePosixPath(path).parents)
            changes.append(_change(path, old, yours, new, is_deleted=is_deleted))
    effective = (c for c in changes if c.is_written or c.action != Action.MERGED)
    return Upgrade(base, release.changed(files=files), tuple(effective))


def _change(
    path: str, old: str | None, yours: str | None, new: str | None, *, is_deleted: bool
) -> Change:
    if yours is None:
        action, after = (Action.SKIPPED, None) if is_deleted else (Action.ADDED, new)
    elif new is None:
        action, after = (Action.REMOVED, None) if yours == old else (Action.KEPT, yours)
    elif yours == old:
        action, after = Action.REPLACED, new
    else:
        after = merge(path, old or "", yours, new)
        action = Action.CONFLICT if has_conflict(after) else Action.MERGED
    return Change(path, action, yours, after)


def _deleted_folders(layout: Layout, given: dict[str, str]) -> set[PurePosixPath]:
    """Return the folders whose Lakeweir files the user has all deleted. They get no new files."""
    paths = [PurePosixPath(path) for path in given]
    folders = {folder for path in paths for folder in path.parents[:-1]}
    return folders - {f for path in paths if (layout.root / path).exists() for f in path.parents}
