"""Writes Power BI projects to a folder, without losing edits made by hand or in Desktop."""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from lakeweir.core.records import Record, parse_record
from lakeweir.project.files import Files, write

RECORD = ".weir-files.json"
# Desktop's cache is a copy of the data.
_IGNORED = b"**/.pbi/localSettings.json\n**/.pbi/cache.abf\n"
_PARAMETER = re.compile(rb"^(expression (\w+) = )(.*)( meta \[IsParameterQuery=true)", re.MULTILINE)
_OWN = re.compile(r"\w+\.(pbip|(Report|SemanticModel)(/(?!\.\.?(/|$))[^/\\]+)+)")
_DEFINITION = re.compile(r"\w+\.(Report|SemanticModel)/definition/.*\.(json|tmdl)")


class Written(Record):
    """The record of the files last generated, which is used to detect later edits."""

    files: dict[str, str] = Field(default_factory=dict)
    """Each file's digest by path, ignoring line endings and the values of parameters."""
    parameters: dict[str, dict[str, str]] = Field(default_factory=dict)


@dataclass(frozen=True)
class Plan:
    folder: Path
    changed: Files
    stale: tuple[str, ...]
    edited: tuple[str, ...]
    """The changed and stale files that somebody has edited since they were generated."""
    foreign: tuple[str, ...]
    """Tables, pages and visuals that someone added. They stay, and Power BI will load them."""
    record: Written

    def carry_out(self) -> None:
        """Delete stale files, write changed ones, and last of all write the record."""
        for path in self.stale:
            (self.folder / path).unlink()
            with suppress(OSError):
                for parent in Path(path).parents[:-1]:
                    (self.folder / parent).rmdir()
        write(self.changed, self.folder)
        if not (self.folder / ".gitignore").exists():
            write({".gitignore": _IGNORED}, self.folder)
        write({RECORD: f"{self.record.model_dump_json(indent=2)}\n".encode()}, self.folder)


def plan(folder: Path, files: Files) -> Plan:
    earlier = Written()
    if (folder / RECORD).is_file():
        earlier = parse_record(Written, (folder / RECORD).read_bytes(), str(folder / RECORD))
    known = sorted({*files, *filter(_OWN.fullmatch, earlier.files)})
    there = {p: _unix((folder / p).read_bytes()) for p in known if (folder / p).is_file()}
    wanted = {
        path: _with_choices(content, there.get(path, b""), earlier.parameters.get(path, {}))
        for path, content in files.items()
    }
    changed = {path: content for path, content in wanted.items() if there.get(path) != content}
    stale = tuple(path for path in there if path not in files)
    touched = (path for path in there if path in changed or path in stale)
    edited = tuple(path for path in touched if _digest(there[path]) != earlier.files.get(path))
    items = {path.partition("/")[0] for path in files}
    found = (f.relative_to(folder).as_posix() for item in items for f in (folder / item).rglob("*"))
    foreign = sorted(path for path in found if _DEFINITION.fullmatch(path) and path not in known)
    record = Written(
        files={path: _digest(files[path]) for path in sorted(files)},
        parameters={path: values for path in sorted(files) if (values := _values(files[path]))},
    )
    return Plan(folder, changed, stale, edited, tuple(foreign), record)


def _with_choices(content: bytes, there: bytes, generated: dict[str, str]) -> bytes:
    """Return the content with the parameter values that someone has set in the existing file."""
    chosen = {n: v for n, v in _values(there).items() if generated.get(n, v) != v}

    def kept(found: re.Match[bytes]) -> bytes:
        value = chosen.get(found[2].decode())
        return found[0] if value is None else found[1] + value.encode() + found[4]

    return _PARAMETER.sub(kept, content)


def _values(content: bytes) -> dict[str, str]:
    return {f[2].decode(): f[3].decode(errors="replace") for f in _PARAMETER.finditer(content)}


def _digest(content: bytes) -> str:
    return hashlib.sha256(_PARAMETER.sub(rb"\1\4", content)).hexdigest()[:16]


def _unix(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n")
