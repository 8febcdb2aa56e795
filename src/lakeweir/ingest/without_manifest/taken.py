"""What was last taken under each name, for a checksum file that comes after its data.

taken/<folder and stem>.json
"""

from collections.abc import Iterable, Iterator

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Entry, Store
from lakeweir.core.records import Record, read_record, replace_record, safe_name
from lakeweir.ingest.checksums import stem_of
from lakeweir.ingest.status import NotAcceptedError
from lakeweir.ingest.without_manifest.folder import Folder
from lakeweir.ingest.without_manifest.selection import file_name, folder_of


class Taken(Record):
    file: Entry
    delivery: str
    sha256: str
    checked_by: Entry | None
    """The checksum file that agreed. Another one for this name is then that of the next file."""

    @classmethod
    def last(cls, lake: Store, path: str) -> "Taken | None":
        """Of any file of that stem, since `june.sha256` names no more."""
        return read_record(lake, _place(path), cls)

    def save(self, lake: Store) -> None:
        replace_record(lake, _place(self.file.path), self)


def is_spent(lake: Store, folder: Folder, checksum_file: Entry, *, may_be_late: bool) -> bool:
    """Whether every file that it speaks of has been taken. Raises if one had other bytes."""
    said, spent = folder.checksums.said_by(file_name(checksum_file.path)), 0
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
                f"{file_name(taken.file.path)} came before its checksum, and was taken as delivery "
                f"{taken.delivery}. It has SHA-256 {taken.sha256}, and the checksum says "
                f"{min(hashes)}. Retire that delivery, and have the file sent again",
            )
    return 0 < spent == len(said)


def _taken_of(
    lake: Store, folder: Folder, checksum_file: Entry, names: Iterable[str]
) -> Iterator[tuple[str, Taken]]:
    """Where a file of that name is in the folder now, the checksum is that one's."""
    waiting = {each for name in folder.data for each in _names_for(name)}
    for name in sorted(set(names) - waiting):
        taken = Taken.last(lake, f"{folder_of(checksum_file.path)}/{name}")
        if taken and name in _names_for(file_name(taken.file.path)):
            yield name, taken


def _names_for(name: str) -> tuple[str, str]:
    return name.casefold(), stem_of(name.casefold())


def _place(path: str) -> str:
    return f"taken/{safe_name(f'{folder_of(path)}/{stem_of(file_name(path).casefold())}')}.json"
