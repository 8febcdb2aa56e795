"""The hash chain, which shows whether a decision or ledger record was edited, removed or inserted.

chain/<number>.json   a link: the hash of the link before it, and of each record that it seals
state/chain.json      the last link whose records are known to be written

Only one writer can create a link, so the links put all writers in order. A link is written before
its decisions, and holds them whole. If a writer dies, the next one finishes its work.
"""

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import count

from pydantic import Field

from lakeweir.core.ports import ChangedError, Entry, Store
from lakeweir.core.records import (
    DamagedError,
    Record,
    document_of,
    drafted,
    parse_record,
    read_record,
    replace_record,
)

_LINKS, _HEAD = "chain", "state/chain.json"
SEALED_FOLDERS = (
    *("ledger", "decisions", "break-decisions", "break-notes", "confirmations"),
    *("closes", "acknowledgements", "erasures"),
)


class Link(Record):
    previous: str | None = None
    """The SHA-256 of the previous link's file."""
    is_start: bool = False
    """True if it seals every record, as the first link does. No earlier link is then needed."""
    seals: dict[str, str] = Field(default_factory=dict)
    """The SHA-256 of each record's file, by path."""
    documents: dict[str, str] = Field(default_factory=dict)
    """The text of each decision that it adds, by path."""
    replaces: dict[str, str] = Field(default_factory=dict)
    """The new text of each record and earlier link that an erasure rewrote, by path."""
    was: str | None = None
    """In a link that an erasure took its texts out of: its hash before that, which still counts."""


class Head(Record):
    """A link's number and hash. Number 0 stands for an empty chain."""

    number: int = 0
    sha256: str | None = None


def chain_head(lake: Store) -> str | None:
    """Return the hash of the last link, which vouches for every sealed record. None if empty."""
    return _unfinished(lake)[0].sha256


def append(
    lake: Store,
    documents: Callable[[], Mapping[str, bytes]] = dict,
    seals: Mapping[str, str] | None = None,
) -> None:
    """Write new records and seal existing ones, in one link: all of them or none.

    `documents` gives the new records by path. It is called again if another writer comes first.
    """
    while True:
        head, new = finish(lake), documents()
        link = Link(
            previous=head.sha256,
            is_start=not head.number,
            seals={**((seals or {}) if head.number else _hashes(lake))}
            | {path: sha256_of(document) for path, document in new.items()},
            documents={path: document.decode() for path, document in new.items()},
        )
        if not link.seals or _add(lake, head.number + 1, link):
            return


def rewrite(lake: Store, documents: Mapping[str, bytes]) -> None:
    """Replace sealed records, all or none. Each earlier link that quotes one loses its texts."""
    while documents:
        head, new = finish(lake), dict(documents)
        for number in range(1, head.number + 1):
            sha256, link = read_link(lake, number)
            if link and not documents.keys().isdisjoint({*link.documents, *link.replaces}):
                bare = link.changed(documents={}, replaces={}, was=sha256)
                new[link_path(number)] = document_of(bare)
        link = Link(
            previous=head.sha256,
            seals={path: sha256_of(document) for path, document in new.items()},
            replaces={path: document.decode() for path, document in new.items()},
        )
        if _add(lake, head.number + 1, link):
            return


def start_again(lake: Store) -> None:
    """Seal every record as it is now. Call it only once a person has confirmed what differs."""
    while True:
        number = max(finish(lake).number, last_number(lake))
        previous = read_link(lake, number)[0]
        if _add(lake, number + 1, Link(previous=previous, is_start=True, seals=_hashes(lake))):
            return


def finish(lake: Store) -> Head:
    """Write the records that an interrupted writer left in its link. Return the chain's head."""
    head, links = _unfinished(lake)
    if links:
        _write_out(lake, head, links)
    return head


def is_finished(lake: Store) -> bool:
    return not lake.stat(link_path(finished_head(lake).number + 1))


def finished_head(lake: Store) -> Head:
    with suppress(DamagedError):  # The links say the same, at the cost of reading them all.
        return read_record(lake, _HEAD, Head) or Head()
    return Head()


def last_number(lake: Store) -> int:
    found = (re.fullmatch(rf"{_LINKS}/([0-9]{{8}})\.json", each.path) for each in lake.list(_LINKS))
    return max((int(each[1]) for each in found if each), default=0)


def link_path(number: int) -> str:
    return f"{_LINKS}/{number:08}.json"


def read_link(lake: Store, number: int) -> tuple[str | None, Link | None]:
    """Return a link's hash and content. A damaged one has no content, and a lost one neither."""
    if (document := read_document(lake, link_path(number))) is None:
        return None, None
    with suppress(DamagedError):
        link = parse_record(Link, document, link_path(number))
        return link.was or sha256_of(document), link
    return sha256_of(document), None


def stored_records(lake: Store) -> Iterator[tuple[Entry, bytes]]:
    """Yield each ledger record and decision, with its bytes."""
    for entry in [entry for folder in SEALED_FOLDERS for entry in lake.list(folder)]:
        yield from filter(None, [_latest(lake, entry)])


def read_document(lake: Store, path: str) -> bytes | None:
    found = _latest(lake, lake.stat(path))
    return found[1] if found else None


def sha256_of(document: bytes) -> str:
    return hashlib.sha256(document).hexdigest()


def _latest(lake: Store, entry: Entry | None) -> tuple[Entry, bytes] | None:
    while entry:
        with suppress(ChangedError), lake.open(entry) as file:
            return entry, file.read()
        entry = lake.stat(entry.path)
    return None


def _hashes(lake: Store) -> dict[str, str]:
    return dict(sorted((entry.path, sha256_of(bytes_)) for entry, bytes_ in stored_records(lake)))


def _unfinished(lake: Store) -> tuple[Head, list[Link]]:
    """Return the chain's head, and the links whose records may not all be written yet."""
    head, links = finished_head(lake), list[Link]()
    for number in count(head.number + 1):
        sha256, link = read_link(lake, number)
        if sha256 is None:
            break
        head = Head(number=number, sha256=sha256)
        links = [link] if link and link.is_start else [*links, link or Link()]
    return head, links


def _add(lake: Store, number: int, link: Link) -> bool:
    with drafted(lake, link_path(number), document := document_of(link)) as draft:
        is_added = draft.create()
    if is_added:
        _write_out(lake, Head(number=number, sha256=sha256_of(document)), [link])
    return is_added


def _write_out(lake: Store, head: Head, links: list[Link]) -> None:
    for link in links:
        for path, text in link.documents.items():
            with drafted(lake, path, text.encode()) as draft:
                draft.create()
        for path, text in link.replaces.items():
            with drafted(lake, path, text.encode()) as draft:
                draft.replace()
    # A slow writer may set this back. The next one then only finds its work done already.
    replace_record(lake, _HEAD, head)
