"""Select the files in landing that Lakeweir should write a manifest for."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from posixpath import basename

from lakeweir.core.ports import Entry, Store
from lakeweir.ingest.checksums import is_checksum_file
from lakeweir.ingest.manifest import is_in_our_folder, strays, unnamed_files
from lakeweir.project.load import Project
from lakeweir.project.rules.without_manifest import WithoutManifest
from lakeweir.project.settings.senders import split_sender

UNFINISHED = re.compile(
    r"(?i)\.(part|partial|filepart|tmp|temp|crdownload|download|uploading|inprogress)(\.?\d+)?$"
    r"|\._copying_$|~$|(^|/)(_?te?mp|_temporary)/"
)


def split_entity(project: Project, path: str) -> tuple[str, str, str]:
    """Split a path into the sender's folder (or nothing), the entity's folder, and the rest."""
    sender, rest = split_sender(path)
    if not any(sender in each.senders for each in project.settings.environments.values()):
        rest = path
    folder, _, below = rest.partition("/")
    return path.removesuffix(rest), folder, below


def folder_rule(project: Project, path: str) -> tuple[str, WithoutManifest] | None:
    """Return the entity whose folder a file is in, and its `without_manifest`, if it has one."""
    _, folder, below = split_entity(project, path)
    name = project.renames.get(folder, folder)
    entity = project.entities.get(name) if below and not is_in_our_folder(path) else None
    return (name, entity.without_manifest) if entity and entity.without_manifest else None


def is_data(project: Project, entry: Entry) -> bool:
    found, name = _rule_if_finished(project, entry), basename(entry.path)
    return bool(found and not is_checksum_file(name) and matches_any(name, found.files))


def matches_any(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name.casefold(), pattern.casefold()) for pattern in patterns)


def is_checksum(project: Project, entry: Entry) -> bool:
    return bool(_rule_if_finished(project, entry)) and is_checksum_file(basename(entry.path))


def to_be_taken(project: Project, landing: Store, listed: Sequence[Entry]) -> list[str]:
    if not any(is_data(project, entry) for entry in listed):
        return []
    return [entry.path for entry in unnamed_files(landing, listed) if is_data(project, entry)]


def never_loading(project: Project, unnamed: Iterable[Entry]) -> tuple[str, ...]:
    """Return the files without a manifest that `without_manifest` will not pick up either."""
    return tuple(e.path for e in unnamed if not (is_data(project, e) or is_checksum(project, e)))


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def _rule_if_finished(project: Project, entry: Entry) -> WithoutManifest | None:
    # An empty file is a placeholder for an upload, or a marker such as `_SUCCESS`.
    found = folder_rule(project, entry.path)
    is_finished = entry.size and not UNFINISHED.search(split_entity(project, entry.path)[2])
    return found[1] if found and is_finished and strays([entry], named=()) else None
