"""Carry erasures to a backup that is older than they are, and from there to a restored lake."""

from collections.abc import Mapping

from lakeweir.core import chain
from lakeweir.core.ports import Store
from lakeweir.core.records import Record, drafted, parse_record
from lakeweir.erasure import ERASURES

"""The folder's name, both in a lake and beside a backup's files."""


def erasures_in(store: Store) -> dict[str, bytes]:
    """Read the erasures of a lake, or those that a backup was told of, by path."""
    paths = sorted(entry.path for entry in store.list(ERASURES) if entry.path.endswith(".json"))
    found = {path: chain.read_document(store, path) for path in paths}
    return {path: document for path, document in found.items() if document is not None}


def tell_of_erasures(backup: Store, erasures: Mapping[str, bytes]) -> None:
    for path, document in erasures.items():
        if chain.read_document(backup, path) != document:
            with drafted(backup, path, document) as draft:
                draft.replace()


def add_erasures(lake: Store, erasures: Mapping[str, bytes]) -> list[str]:
    """Seal into the lake those erasures that it lacks, and return their paths."""
    chain.finish(lake)
    lacking = {path: document for path, document in erasures.items() if not lake.stat(path)}
    for path, document in lacking.items():
        parse_record(Record, document, path)
    if lacking:
        chain.append(lake, lambda: lacking)
    return list(lacking)
