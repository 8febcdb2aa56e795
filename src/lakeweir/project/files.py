"""Read and write a project's files, singly or as sets held in memory."""

import codecs
import os
import re
import shutil
from collections.abc import Collection
from pathlib import Path

Files = dict[str, bytes]
"""File contents, by relative path with forward slashes."""

YAML = (".yml", ".yaml")
_PACKAGE = Path(__file__).resolve().parents[1]
_LOCAL = re.compile(
    r"(.*/)?(\.|__pycache__/)|(landing|export|powerbi)/|dbt/(target|logs)/|.*(\.tfstate|_override\.tf)"
)


def named(root: Path, paths: Collection[str]) -> Files:
    return {path: (root / path).read_bytes() for path in paths}


def in_folder(root: Path, folder: str, suffixes: Collection[str] | None = None) -> Files:
    """Read a folder's files, except hidden ones, by their paths from `root`."""
    paths = []
    for parent, folders, names in os.walk(root / folder, followlinks=True):
        folders[:] = [name for name in folders if name != "__pycache__" and name[0] != "."]
        for file in (Path(parent, name) for name in names if name[0] != "."):
            if suffixes is None or file.suffix.lower() in suffixes:
                paths.append(file.relative_to(root).as_posix())
    return named(root, paths)


def template_files(name: str, folder: str, parts: tuple[str, ...]) -> dict[str, Path]:
    """Find files to copy into a project: under `name` in a wheel, in `folder` in a checkout."""
    root = _PACKAGE / "templates" / name
    if not root.is_dir():
        root = _PACKAGE.parents[1] / folder
    listed = (file for part in parts for file in (root / part, *(root / part).rglob("*")))
    found = {file.relative_to(root).as_posix(): file for file in listed if file.is_file()}
    return {path: file for path, file in found.items() if not _LOCAL.match(path)}


def under(folder: str, files: Files) -> Files:
    return {f"{folder}/{path}": content for path, content in files.items()}


def write(files: Files, folder: Path) -> None:
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


def read_plain(file: Path) -> str | None:
    """Read a file with LF line ends, or None if absent. Non-UTF-8 bytes survive `styled_like`."""
    if not file.exists():
        return None
    content = file.read_bytes()
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = content.decode("utf-16", "replace")
    else:
        text = content.decode("utf-8-sig", "surrogateescape")
    return re.sub(r"\r\n?", "\n", text).removesuffix("\n") + "\n" if text else ""


def styled_like(old: bytes, text: str) -> bytes:
    ending = "\r\n" if b"\r\n" in old else "\n"
    mark = codecs.BOM_UTF8 if old.startswith(codecs.BOM_UTF8) else b""
    return mark + text.replace("\n", ending).encode("utf-8", "surrogateescape")


def write_whole(file: Path, content: str | bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(".draft")
    draft.write_bytes(content.encode() if isinstance(content, str) else content)
    if file.exists():
        shutil.copymode(file, draft)
    draft.replace(file)
