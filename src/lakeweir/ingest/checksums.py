"""Read the checksum files (`sha256sum` and the like) that a sender leaves beside its data."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import BinaryIO

from lakeweir.core import limits
from lakeweir.core.causes import Cause
from lakeweir.ingest.status import NotAcceptedError

_KIND = r"(?:sha-?(?:1|224|256|384|512)|md5|check)(?:sums?)?"
_NAME = re.compile(
    rf"(?:(?P<subject>.+)[._-])?(?P<kind>{_KIND})(?<!check)(?:\.txt)?(?:\.asc|\.sig|\.gpg)?"
    r"|(?:sha256sums?|checksums)[._-][0-9._-]+(?:txt)?",
    re.IGNORECASE,
)
_HASH = r"(?P<hash>[0-9a-fA-F]{64})"
_LINES = (
    re.compile(rf"\\?SHA2?-?256 ?\((?P<path>.+)\) ?= ?{_HASH}"),  # BSD and OpenSSL
    re.compile(rf"(?:\\|SHA256[\s:]+)?{_HASH}(?:\s+\*?(?P<path>.+))?"),  # GNU and PowerShell
)

Hashes = dict[str, set[str]]
"""SHA-256 hashes by file name. A hash that names no file is under the empty name."""


def is_checksum_file(name: str) -> bool:
    # Other algorithms and signatures match too. They are never read, but neither are they data.
    return bool(_NAME.fullmatch(name))


def is_checksum_list(name: str) -> bool:
    """Whether this names a list of checksums, like `SHA256SUMS`, rather than one file's."""
    return is_checksum_file(name) and not subject_of(name)


def subject_of(name: str) -> str | None:
    """What a checksum file is named after: `june.csv`, for `june.csv.sha256`."""
    found = _NAME.fullmatch(name)
    return found["subject"] if found else None


class Checksums:
    """The checksum files of one folder. Each is read at most once, and only when it is needed."""

    def __init__(self, names: Iterable[str], open_file: Callable[[str], BinaryIO]) -> None:
        self._open = open_file
        self._names = set(names)
        self._hashes = cache(self._read)
        data = {name.casefold() for name in self._names if not is_checksum_file(name)}
        self._stems = Counter(map(stem_of, data))
        self._own: dict[str, list[str]] = defaultdict(list)
        self._lists: list[str] = []
        for name in sorted(filter(_may_hold_sha256, self._names)):
            subject = (subject_of(name) or "").casefold()
            (self._own[subject] if subject in data else self._lists).append(name)

    @classmethod
    def in_folder(cls, folder: Path) -> "Checksums":
        return cls((each.name for each in folder.iterdir()), lambda n: (folder / n).open("rb"))

    def stated(self, name: str) -> dict[str, set[str]]:
        """Return the hashes that each checksum file gives for a file. A list may give several."""
        stated = {each: self._listed(each, name) for each in self._lists}
        stated = {each: hashes for each, hashes in stated.items() if hashes}
        for own in self._own.get(name.casefold(), ()):
            hashes = self._hashes(own)  # The file may have been renamed since.
            stated[own] = hashes.get(name.casefold()) or set().union(*hashes.values())
        return stated

    def verify(self, name: str, sha256: str) -> str | None:
        """Return the name of the checksum file that confirms a hash, or None if none has the file.

        Raises `NotAcceptedError` if the file's own checksum disagrees, or if every list's does.
        """
        stated = self.stated(name)
        wrong = [each for each, hashes in stated.items() if sha256 not in hashes]
        if any(sha256 in stated.get(each, ()) for each in self._lists):
            wrong = [each for each in wrong if each not in self._lists]
        if wrong:
            says = f"says {min(stated[wrong[0]])}" if stated[wrong[0]] else "holds no SHA-256"
            detail = f"{name} has SHA-256 {sha256}, and {wrong[0]} {says}"
            raise NotAcceptedError(Cause.HASH_MISMATCH, detail)
        return next((each for each in reversed(stated) if sha256 in stated[each]), None)

    def said_by(self, checksum_file: str) -> Hashes:
        """Return a checksum file's hashes by file name. A bare hash in `a.sha256` is for `a`."""
        hashes = self._hashes(checksum_file) if _may_hold_sha256(checksum_file) else {"": set()}
        subject = (subject_of(checksum_file) or "").casefold()
        return {name or subject: stated for name, stated in hashes.items()}

    def _listed(self, checksum_file: str, name: str) -> set[str]:
        hashes, stem = self._hashes(checksum_file), stem_of(name.casefold())
        if named := hashes.get(name.casefold()):
            return named
        subject = (subject_of(checksum_file) or "").casefold()
        is_its_own = self._stems[stem] == 1 and subject == stem
        is_alone = self._stems.total() == 1 and not subject
        return hashes.get("", set()) if is_its_own or is_alone else set()

    def _read(self, name: str) -> Hashes:
        with self._open(name) as file:
            content = file.read(limits.CHECKSUM_BYTES.most + 1)
        if len(content) > limits.CHECKSUM_BYTES.most:
            raise NotAcceptedError(Cause.UNREADABLE_FILE, f"{name} has {limits.CHECKSUM_BYTES}")
        hashes: Hashes = defaultdict(set)
        for line in content.decode(json.detect_encoding(content), "replace").splitlines():
            if found := next(filter(None, (form.fullmatch(line.strip()) for form in _LINES)), None):
                *folders, file_name = re.split(r"[/\\]", (found["path"] or "").removeprefix("./"))
                # A path is the sender's own, unless it leads into a folder that is here too.
                if not (folders and folders[0] in self._names):
                    is_piped = file_name == "-"
                    hashes["" if is_piped else file_name.casefold()].add(found["hash"].lower())
        return dict(hashes)


def _may_hold_sha256(name: str) -> bool:
    found = _NAME.fullmatch(name)
    is_signature = name.lower().endswith((".asc", ".sig", ".gpg"))
    return bool(found and not is_signature and re.search("(?i)256|check", found["kind"] or name))


def stem_of(name: str) -> str:
    return name.removesuffix(".gz").rsplit(".", 1)[0]
