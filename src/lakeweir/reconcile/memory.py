"""What a run's ladder need not work out again. `weir reconcile` takes nothing from here.

What is remembered is only ever a shortcut to a pass: a check that did not hold, or that differs
from a remembered figure, is made again from nothing.
"""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from pydantic import Field

from lakeweir.ports import Store
from lakeweir.reconcile.decisions import Applied
from lakeweir.reconcile.results import Result, Rung, Verdict
from lakeweir.records import DamagedError, Exact, Record, Value, read_record, replace_record

_PATH = "state/ladder.json"


class Keys(Value):
    """Distinct keys: how many, and the sum of their hashes."""

    count: int = 0
    checksum: int = 0

    @classmethod
    def sum(cls, parts: Collection["Keys"]) -> "Keys":
        return cls(count=sum(p.count for p in parts), checksum=sum(p.checksum for p in parts))


class Remembered(Value):
    """An entity's figures in Bronze, which does not change and is costly to read as text."""

    money: dict[str, tuple[tuple[str, str | None, Exact], ...]] = Field(default_factory=dict)
    """For every delivery that was measured, its columns, currencies and sums."""
    keys: Keys = Keys()
    """Of all those deliveries together."""


class Memory(Record):
    bronze: dict[str, Remembered] = Field(default_factory=dict)
    matches: dict[str, str] = Field(default_factory=dict)
    """For each business check, a digest of the query that made its table."""
    decisions: tuple[Applied, ...] = ()
    """What became of each decision about a break. It is shown to people, and no check reads it."""

    def save(self, lake: Store) -> None:
        replace_record(lake, _PATH, self)


@dataclass(frozen=True)
class Unchanged:
    """What is as it was when the ladder gave `results`. By default, nothing."""

    entities: Collection[str] = ()
    """Their rules, and the Bronze of the deliveries that they had."""
    tables: Collection[str] = ()
    results: Sequence[Result] = ()

    def recall(self, lake: Store) -> Memory:
        stored = None
        with suppress(DamagedError):
            stored = read_record(lake, _PATH, Memory)
        stored = stored or Memory()
        bronze = {name: known for name, known in stored.bronze.items() if name in self.entities}
        return Memory(bronze=bronze, matches=stored.matches, decisions=stored.decisions)

    def covers(self, tables: Iterable[str]) -> bool:
        return all(table in self.tables for table in tables)

    def standing(
        self, rungs: Collection[Rung], subject: str, tables: Iterable[str]
    ) -> list[Result]:
        """An entity's or model's results, if they all held and none of `tables` has changed."""
        found = [
            result
            for result in self.results
            if result.rung in rungs and result.check_name.partition(".")[0] == subject
        ]
        held = all(result.status in (Verdict.PASS, Verdict.EXPLAINED) for result in found)
        return found if held and self.covers(tables) else []
