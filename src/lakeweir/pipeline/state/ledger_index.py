"""An index of the ledger's records and the decisions, used to detect any that have been lost.

Nothing else would tell: the tables would simply be built again without it. The lake's own copy
shows a deleted file. The warehouse's shows a lake that was restored, removed or swapped whole.
"""

from contextlib import suppress
from pathlib import Path

from pydantic import Field

from lakeweir.core import chain
from lakeweir.core.causes import Cause
from lakeweir.core.decisions import list_decisions
from lakeweir.core.errors import DataError
from lakeweir.core.ports import Store
from lakeweir.core.records import (
    DamagedError,
    Record,
    Value,
    parse_record,
    read_record,
    replace_record,
)
from lakeweir.ingest.ledger import LEDGER, Accepted, Ledger
from lakeweir.pipeline.state.confirmations import code_for, command_for
from lakeweir.pipeline.state.seals import Seals, compare_seals

LEDGER_INDEX = "state/roll.json"


class LedgerIndex(Record):
    paths: tuple[str, ...] = ()
    contents: dict[str, str] = Field(default_factory=dict)
    """A digest of each delivery's files, by path: another lake may use the same ids."""
    head: chain.Head = Field(default_factory=chain.Head)
    """The chain's last link at the time, which shows if links are cut off its end."""


class Shortfall(Value):
    """The records that the lake has lost, and those that are not as the chain says."""

    paths: tuple[str, ...]
    """The lost records."""
    edited: dict[str, str] = Field(default_factory=dict)
    inserted: dict[str, str] = Field(default_factory=dict)
    """Like `edited`, each record's present hash by its path. A code confirms only that content."""

    @property
    def code(self) -> str:
        changed = self.edited | self.inserted
        return code_for(self.paths, changed) if changed else code_for(self.paths)

    @property
    def faults(self) -> list[tuple[Cause, str, str]]:
        """Each record's cause and path, and a sentence that says what is wrong with it."""
        return [
            *((Cause.RECORD_EDITED, path, f"{path} has been edited") for path in self.edited),
            *(
                (Cause.RECORD_INSERTED, p, f"{p} was not written by Lakeweir")
                for p in self.inserted
            ),
            *((Cause.RECORD_LOST, path, f"{path} is gone") for path in self.paths),
        ]

    @property
    def cause(self) -> Cause:
        return self.faults[0][0]

    @property
    def named(self) -> list[str]:
        """The paths if all are lost, or else the sentences, which tell the faults apart."""
        is_lost = self.cause == Cause.RECORD_LOST
        return [path if is_lost else sentence for _, path, sentence in self.faults]

    @property
    def detail(self) -> str:
        what = "The lake has lost control records that an earlier run saw"
        if self.cause != Cause.RECORD_LOST:
            what = "The lake's control records are not as its hash chain says"
        more = f", and {len(self.named) - 5:,} more" if self.named[5:] else ""
        return f"{what}, so no table is changed: {', '.join(self.named[:5])}{more}."

    @property
    def remedy(self) -> str:
        if self.cause != Cause.RECORD_LOST:
            return (
                "Find out who changed the lake. Restore its records from a backup, and remove any "
                f"that was inserted. To accept them as they are, use {command_for(self.code)}."
            )
        return (
            "Restore them, or the whole lake, from a newer backup. To go on with this lake, and "
            f"take what it lacks out of the tables, use {command_for(self.code)}."
        )


class LakeBehindError(DataError):
    def __init__(self, shortfall: Shortfall) -> None:
        super().__init__(f"{shortfall.detail} {shortfall.remedy}")
        self.shortfall = shortfall


def find_shortfall(lake: Store, of_warehouse: LedgerIndex | None = None) -> Shortfall | None:
    """Look for lost records, from listings. Only if there are some, compare every hash too."""
    lost, heads = _lost(lake, of_warehouse)
    return _shortfall(lost, compare_seals(lake, heads)) if lost else None


def compare_records(
    lake: Store, of_warehouse: LedgerIndex | None
) -> tuple[Shortfall | None, Seals]:
    """Look for lost records, and compare every record's hash with the chain."""
    lost, heads = _lost(lake, of_warehouse)
    return _shortfall(lost, seals := compare_seals(lake, heads)), seals


def _lost(lake: Store, of_warehouse: LedgerIndex | None) -> tuple[set[str], list[chain.Head]]:
    """Return what either index lists and the lake lacks, and the heads that the two remember."""
    own = read_record(lake, LEDGER_INDEX, LedgerIndex) or LedgerIndex()
    theirs = of_warehouse or own
    lost = {*own.paths, *theirs.paths} - _paths(lake)
    for path, content in theirs.contents.items():
        if path not in lost and own.contents.get(path) != content:
            accepted = read_record(lake, path, Accepted)
            if accepted is None or accepted.manifest.content != content:
                lost.add(path)
    heads = [own.head, theirs.head]
    links = {chain.link_path(head.number) for head in heads if head.number}
    return lost | {path for path in links if not lake.stat(path)}, heads


def _shortfall(lost: set[str], seals: Seals) -> Shortfall | None:
    paths = sorted(lost | seals.lost)
    found = Shortfall(paths=paths, edited=seals.edited, inserted=seals.inserted)
    return found if found.faults else None


def update_index(lake: Store, *, anew: bool = False) -> LedgerIndex:
    """Add the lake's records to its index. Lost ones stay listed, unless it starts `anew`."""
    before = None if anew else read_record(lake, LEDGER_INDEX, LedgerIndex)
    contents = {each.path: each.manifest.content for each in Ledger(lake).accepted()}
    head = chain.finished_head(lake)
    paths = _paths(lake).union(before.paths if before else ())
    ledger_index = LedgerIndex(paths=sorted(paths), contents=contents, head=head)
    if ledger_index != before:
        replace_record(lake, LEDGER_INDEX, ledger_index)
    return ledger_index


def read_copy(file: Path) -> LedgerIndex | None:
    """Read the file copy of the warehouse's index, for `weir status`, which has no engine."""
    with suppress(OSError, DamagedError):  # The next run writes it again.
        return parse_record(LedgerIndex, file.read_bytes(), file.name)
    return None


def _paths(lake: Store) -> set[str]:
    return {entry.path for entry in (*lake.list(LEDGER), *list_decisions(lake))}
