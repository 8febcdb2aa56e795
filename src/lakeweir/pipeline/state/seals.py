"""Compare the ledger's records and the decisions with the hashes that the chain holds for them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from lakeweir.core import chain
from lakeweir.core.chain import Head, Link
from lakeweir.core.ports import Store
from lakeweir.ingest.ledger import LEDGER, Accepted, Ledger


@dataclass
class Seals:
    """What the comparison found. Each mapping gives a file's present hash by its path."""

    lost: set[str] = field(default_factory=set)
    edited: dict[str, str] = field(default_factory=dict)
    inserted: dict[str, str] = field(default_factory=dict)
    unsealed: dict[str, str] = field(default_factory=dict)
    """Ledger records that were accepted or read again since the last link. A run seals them."""


def compare_seals(lake: Store, known: Iterable[Head]) -> Seals:
    """Check every record and link. `known` are the heads that are remembered outside the chain."""
    # In this order, a writer at work raises no alarm: its link comes first, and its head last.
    heads, ledger = [*known, chain.finished_head(lake)], Ledger(lake)
    hashes: dict[str, str] = {}
    accepted: dict[str, Accepted | None] = {}
    for entry, document in chain.stored_records(lake):
        hashes[entry.path] = chain.sha256_of(document)
        if entry.path.startswith(f"{LEDGER}/"):
            accepted[entry.path] = ledger.parsed(entry, document)
    found = Seals()
    links = _read_links(lake, heads, found)
    if not (links or found.lost or found.edited):  # The first link will seal them as they are.
        return Seals(unsealed=hashes)
    is_whole, finished = not (found.lost or found.edited), max(head.number for head in heads)

    sealed = defaultdict(list)
    # A link that an erasure has rewritten is held to the seal that a later one gave it.
    for path in (chain.link_path(number) for number, link in links.items() if link.was):
        hashes[path] = chain.sha256_of(chain.read_document(lake, path) or b"")
    for number, link in sorted(links.items()):
        for path, sha256 in link.seals.items():
            sealed[path].append(sha256)
            if path not in hashes and number <= finished and not lake.stat(path):
                found.lost.add(path)
    for path, sha256 in sorted(hashes.items()):
        if sha256 in sealed[path]:
            continue
        if _awaits_seal(path, accepted.get(path), sealed[path]):
            found.unsealed[path] = sha256
        elif sealed[path]:
            found.edited[path] = sha256
        elif is_whole:  # Otherwise a missing link may have sealed it.
            found.inserted[path] = sha256
    return found


def _read_links(lake: Store, heads: list[Head], found: Seals) -> dict[int, Link]:
    """Read the links back to the last start, and note in `found` those that are lost or edited."""

    def read(number: int, expected: str | None) -> Link | None:
        sha256, link = chain.read_link(lake, number)
        if sha256 is None:
            found.lost.add(chain.link_path(number))
        elif link is None or expected not in (None, sha256):
            found.edited[chain.link_path(number)] = sha256
        return link

    for head in {head for head in heads if head.number}:
        read(head.number, head.sha256)
    links: dict[int, Link] = {}
    number, expected = chain.last_number(lake), None
    while number and (link := read(number, expected)):
        links[number] = link
        number, expected = 0 if link.is_start else number - 1, link.previous
    return links


def _awaits_seal(path: str, accepted: Accepted | None, sealed: list[str]) -> bool:
    """Tell whether a ledger record is what intake, or a reading of the sealed one, has written."""
    if accepted is None:
        return False
    if sealed:
        return any(again.amends == sealed[-1] for again in accepted.rereadings)
    return path == accepted.path and accepted.owns_its_archive
