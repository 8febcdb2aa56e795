"""A landing folder of files without manifests, and checksum files that come after their data."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from posixpath import basename

from lakeweir.core.causes import Cause
from lakeweir.core.ports import ChangedError, Entry, Store
from lakeweir.core.records import Record, read_record, replace_record, safe_name
from lakeweir.ingest.checksums import Checksums, stem_of
from lakeweir.ingest.manifest import awaited_files
from lakeweir.ingest.status import NotAcceptedError
from lakeweir.ingest.verify.delivery import open_sent
from lakeweir.ingest.without_manifest.selection import folder_of, is_checksum, is_data
from lakeweir.project.load import Project


@dataclass(frozen=True)
class Folder:
    data: dict[str, Entry]
    """The data files by name, oldest first, without any that a sender's manifest names."""
    checksum_files: dict[str, Entry]
    checksums: Checksums

    @classmethod
    def read(cls, project: Project, landing: Store, path: str) -> "Folder":
        listed = sorted(landing.list(path, deep=False), key=lambda e: (e.modified, e.path))
        named = awaited_files(landing, [entry.path for entry in listed])
        free = {basename(entry.path): entry for entry in listed if entry.path not in named}
        return cls(
            {name: entry for name, entry in free.items() if is_data(project, entry)},
            {name: entry for name, entry in free.items() if is_checksum(project, entry)},
            Checksums(
                (name for name, entry in free.items() if entry.size),
                lambda name: open_sent(landing, free[name]),
            ),
        )

    def covered_by(self, checksum_file: str) -> list[Entry]:
        with suppress(ChangedError, NotAcceptedError):
            data = self.data.items()
            return [file for name, file in data if checksum_file in self.checksums.stated(name)]
        return []


class Taken(Record):
    """The last file delivered under a name, kept in `taken/` to check a late checksum file."""

    file: Entry
    delivery: str
    sha256: str
    checked_by: Entry | None
    """The checksum file that agreed. A later one for this name then belongs to the next file."""

    @classmethod
    def last(cls, lake: Store, path: str) -> "Taken | None":
        # It is found by its stem, since that is all that `june.sha256` names.
        return read_record(lake, _place(path), cls)

    def save(self, lake: Store) -> None:
        replace_record(lake, _place(self.file.path), self)


def is_spent(lake: Store, folder: Folder, checksum_file: Entry, *, may_be_late: bool) -> bool:
    """Whether all of a checksum file's data files were delivered. Raise if a hash differs."""
    said, spent = folder.checksums.said_by(basename(checksum_file.path)), 0
    for name, taken in _taken_of(lake, folder, checksum_file, said):
        hashes, is_unchecked = said[name], taken.checked_by is None
        if not hashes:
            spent += 1
        elif taken.sha256 in hashes:
            spent += may_be_late or taken.checked_by == checksum_file
            if is_unchecked:
                taken.changed(checked_by=checksum_file).save(lake)
        elif is_unchecked:
            raise NotAcceptedError(
                Cause.HASH_MISMATCH,
                f"{basename(taken.file.path)} came before its checksum, and was taken as delivery "
                f"{taken.delivery}. It has SHA-256 {taken.sha256}, and the checksum says "
                f"{min(hashes)}. Retire that delivery, and have the file sent again",
            )
    return 0 < spent == len(said)


def _taken_of(
    lake: Store, folder: Folder, checksum_file: Entry, names: Iterable[str]
) -> Iterator[tuple[str, Taken]]:
    """Yield the taken files with these names, unless a new file of that name is waiting."""
    waiting = {each for name in folder.data for each in _names_for(name)}
    for name in sorted(set(names) - waiting):
        taken = Taken.last(lake, f"{folder_of(checksum_file.path)}/{name}")
        if taken and name in _names_for(basename(taken.file.path)):
            yield name, taken


def _names_for(name: str) -> tuple[str, str]:
    return name.casefold(), stem_of(name.casefold())


def _place(path: str) -> str:
    return f"taken/{safe_name(f'{folder_of(path)}/{stem_of(basename(path).casefold())}')}.json"
