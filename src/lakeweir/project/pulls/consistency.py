"""Find pulls that could lose or double rows of their entity."""

from collections.abc import Sequence

from lakeweir.project.parsing.schema import Faults, in_utc
from lakeweir.project.pulls.files import Folder, Sftp
from lakeweir.project.pulls.kinds import Download, Postgres, Pull
from lakeweir.project.pulls.rest import Rest
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.file_options import FileOptions
from lakeweir.project.rules.headers import binding

_OF_OTHERS_FILES = ("encoding", "header", "above_header", "skip_rows")
_OF_OTHERS_TEXT = ("delimiter", "decimal_mark")


def pull_faults(pull: Pull, entity: Entity, zone: str, earlier: Sequence[Pull]) -> Faults:
    if isinstance(pull, Download):
        yield from _of_download(pull, entity, zone)
    elif isinstance(pull, Folder | Sftp):
        yield from _of_files(pull, entity, earlier)
    else:
        yield from _of_layout(pull, entity)
        if entity.kind == "snapshot":
            yield from _of_snapshot(pull, earlier)
        elif entity.kind == "lines":
            yield from _of_lines(pull, entity)


def _of_download(download: Download, entity: Entity, zone: str) -> Faults:
    if download.as_of:
        try:
            in_utc(download.as_of, zone)
        except ValueError as error:
            yield ("as_of",), str(error)
    elif entity.needs_as_of:
        yield (), f"{download.entity} {_why_dated(entity)}, so give `as_of`"


def _of_files(pull: Folder | Sftp, entity: Entity, earlier: Sequence[Pull]) -> Faults:
    if pull.as_of is None and (entity.needs_as_of or entity.expected):
        remedy = "give `as_of: name` for the day in a file's name, or `as_of: modified`"
        yield (), f"{pull.entity} {_why_dated(entity)}, so {remedy}"
    others = (each for each in earlier if isinstance(each, Folder | Sftp))
    if any((each.entity, each.origin) == (pull.entity, pull.origin) for each in others):
        yield ("folder",), f"{pull.entity} is pulled from here already; `files` takes a list"


def _why_dated(entity: Entity) -> str:
    if entity.kind == "snapshot":
        return "is a snapshot"
    return "has `version: _as_of`" if entity.needs_as_of else "has `expected`"


def _of_layout(pull: Rest | Postgres, entity: Entity) -> Faults:
    # The pull writes the file, so options that describe someone else's would misread it.
    foreign = _OF_OTHERS_FILES + (_OF_OTHERS_TEXT if isinstance(pull, Postgres) else ())
    for option in foreign:
        if getattr(entity.file, option) != getattr(FileOptions(), option):
            yield ("entity",), f"{pull.entity} has `file.{option}`, which a pull cannot use"


def _of_snapshot(pull: Rest | Postgres, earlier: Sequence[Pull]) -> Faults:
    if pull.incremental:
        why = "is a snapshot, so every key outside the window would be closed"
        yield ("incremental",), f"{pull.entity} {why}; leave this out, or use `kind: events`"
    if any(each.entity == pull.entity and not isinstance(each, Download) for each in earlier):
        why = "is a snapshot, so two pulls would close each other's keys"
        yield ("entity",), f"{pull.entity} {why}; give each an entity of its own"


def _of_lines(pull: Rest | Postgres, entity: Entity) -> Faults:
    # Lines that look alike are told apart by counting, so a window must hold all or none.
    read = {header for name in entity.read_columns for header in entity.bindings(name)}
    if not entity.files_overlap:
        why = "counts every line, and pulls fetch lines again"
        yield ("entity",), f"{pull.entity} {why}; give it a key, or `files_overlap: true`"
    elif pull.incremental and binding(pull.incremental.column) not in read:
        why = "or equal lines in different windows would count as one"
        yield ("incremental", "column"), f"must be a declared column of {pull.entity}, {why}"
