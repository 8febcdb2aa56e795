"""An outbox on this machine, or on a share that it has mounted."""

import os
import stat
from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path

from lakeweir.core.errors import ServiceError, UsageError
from lakeweir.ingest.pull.files.outbox import Listed, NotReadError
from lakeweir.project.layout import Layout
from lakeweir.project.pulls.files import Folder

_BLOCK = 2**20


@dataclass(frozen=True)
class LocalOutbox:
    folder: Path

    @classmethod
    def of(cls, pull: Folder, layout: Layout) -> "LocalOutbox":
        folder = (layout.root / Path(pull.folder).expanduser()).resolve()
        if folder.is_relative_to(layout.landing.resolve()):
            raise UsageError(
                f"{pull.folder} is in landing, whose files are moved away. Name another folder."
            )
        return cls(folder)

    def list(self) -> list[Listed]:
        try:
            return list(filter(None, map(_listed, self.folder.iterdir())))
        except OSError as error:
            raise ServiceError(
                f"{self.folder} cannot be listed ({error.strerror}). Check `folder`, and that it "
                "is mounted."
            ) from error

    def look(self, file: Listed) -> Listed | None:
        return _listed(self._path(file))

    def read(self, file: Listed) -> Generator[bytes]:
        try:
            with self._path(file).open("rb") as source:
                while block := source.read(min(_BLOCK, file.size - source.tell())):
                    yield block
        except OSError as error:
            raise NotReadError(file, str(error.strerror)) from error

    def _path(self, file: Listed) -> Path:
        return self.folder / os.fsdecode(file.raw_name)


def _listed(path: Path) -> Listed | None:
    try:
        status = path.lstat()
    except FileNotFoundError:
        return None
    is_link = stat.S_ISLNK(status.st_mode)
    if not (is_link or stat.S_ISREG(status.st_mode)):
        return None
    times = status.st_mtime, status.st_ctime_ns
    return Listed(os.fsencode(path.name), status.st_size, *times, is_link)
