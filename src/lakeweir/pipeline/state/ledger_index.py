"""An index of the ledger's records and the decisions, used to detect any that have been lost.

Nothing else would tell: the tables would simply be built again without it. The lake's own copy
shows a deleted file. The warehouse's shows a lake that was restored, removed or swapped whole.
"""

from contextlib import suppress
from pathlib import Path

from pydantic import Field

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

LEDGER_INDEX = "state/roll.json"


class LedgerIndex(Record):
    paths: tuple[str, ...] = ()
    contents: dict[str, str] = Field(default_factory=dict)
    """A digest of each delivery's files, by path: another lake may use the same ids."""


class Shortfall(Value):
    """The records that a run has seen, and that the lake no longer has."""

    paths: tuple[str, ...]

    @property
    def code(self) -> str:
        return code_for(self.paths)

    @property
    def detail(self) -> str:
        more = f", and {len(self.paths) - 5:,} more" if self.paths[5:] else ""
        return (
            "The lake has lost control records that an earlier run saw, so no table is changed: "
            f"{', '.join(self.paths[:5])}{more}."
        )

    @property
    def remedy(self) -> str:
        return (
            "Restore them, or the whole lake, from a newer backup. To go on with this lake, and "
            f"take what it lacks out of the tables, use {command_for(self.code)}."
        )


class LakeBehindError(DataError):
    def __init__(self, shortfall: Shortfall) -> None:
        super().__init__(f"{shortfall.detail} {shortfall.remedy}")
        self.shortfall = shortfall


def find_shortfall(lake: Store, of_warehouse: LedgerIndex | None = None) -> Shortfall | None:
    own = read_record(lake, LEDGER_INDEX, LedgerIndex) or LedgerIndex()
    theirs = of_warehouse or own
    lost = {*own.paths, *theirs.paths} - _paths(lake)
    for path, content in theirs.contents.items():
        if path not in lost and own.contents.get(path) != content:
            accepted = read_record(lake, path, Accepted)
            if accepted is None or accepted.manifest.content != content:
                lost.add(path)
    return Shortfall(paths=sorted(lost)) if lost else None


def update_index(lake: Store, *, anew: bool = False) -> LedgerIndex:
    """Add the lake's records to its index. Lost ones stay listed, unless it starts `anew`."""
    before = None if anew else read_record(lake, LEDGER_INDEX, LedgerIndex)
    contents = {each.path: each.manifest.content for each in Ledger(lake).accepted()}
    paths = _paths(lake).union(before.paths if before else ())
    ledger_index = LedgerIndex(paths=sorted(paths), contents=contents)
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
