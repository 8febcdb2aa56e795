"""An evidence pack's folder: where it may go, its checksums, and writing it in one step."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lakeweir.core.errors import UsageError
from lakeweir.project.layout import Layout
from lakeweir.reconcile.layers import sha256_of

SUMS, RECORD = "SHA256SUMS", "close.json"
_ESCAPES = str.maketrans({"\\": r"\\", "\n": r"\n", "\r": r"\r"})


def is_pack(folder: Path) -> bool:
    with suppress(OSError):
        return b'"kept_in"' in (folder / RECORD).read_bytes()
    return False


def require_writable(path: Path, layout: Layout) -> None:
    """Refuse a file or folder that could write over a close, in the lake or in a pack."""
    place = path.resolve()
    if place.is_relative_to(layout.lake.resolve()):
        raise UsageError(f"{path} is in the lake, where no export may go. Name another place.")
    if pack := next(filter(is_pack, (place, *place.parents)), None):
        raise UsageError(
            f"{pack} is the evidence pack of a close, which no export changes. "
            "Name a place outside it."
        )


def require_exportable(folder: Path, layout: Layout) -> None:
    require_writable(folder, layout)
    place = folder.resolve()
    if file := next(filter(Path.is_file, (place, *place.parents)), None):
        raise UsageError(f"{file} is a file. Name a folder to export to.")


@contextmanager
def drafted_folder(folder: Path) -> Iterator[Path]:
    """Yield a folder to fill. It gets its checksums, and then takes the place of an empty one."""
    place = folder.resolve()
    place.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=place.parent) as scratch:
        (draft := Path(scratch, "pack")).mkdir()
        yield draft
        (draft / SUMS).write_bytes(b"".join(_checksums(draft)))
        with suppress(FileNotFoundError):
            place.rmdir()
        draft.rename(place)


def is_intact(folder: Path) -> bool:
    """Whether every file that the checksums list is as they say."""
    listed = (folder / SUMS).read_bytes().splitlines(True) if (folder / SUMS).is_file() else []
    return bool(listed) and set(listed) <= set(_checksums(folder))


def _checksums(folder: Path) -> list[bytes]:
    """Return a line for each file, as `sha256sum` writes it."""
    lines = []
    for file in sorted(filter(Path.is_file, folder.rglob("*"))):
        name = file.relative_to(folder).as_posix()
        escaped = name.translate(_ESCAPES)
        mark = "" if escaped == name else "\\"
        lines.append(os.fsencode(f"{mark}{sha256_of(file)}  {escaped}\n"))
    return lines
