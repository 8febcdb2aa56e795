"""Score what a run found against what the generators planted."""

from dataclasses import dataclass

from lakeweir.core.errors import UsageError
from lakeweir.core.ports import Warehouse
from lakeweir.core.records import Value
from lakeweir.project.load import Project
from lakeweir.reconcile.queries import Queries


class Line(Value):
    """Planted and found counts for one kind of finding. `fault` is None if none was planted."""

    fault: str | None
    kind: str
    subject: str | None
    cause: str
    planted: int
    found: int
    false_alarms: int
    example: str | None
    """A key that was missed, or falsely reported."""


@dataclass(frozen=True)
class Score:
    lines: tuple[Line, ...]

    @property
    def faults(self) -> dict[str, int]:
        planted, found = sum(e.planted for e in self.lines), sum(e.found for e in self.lines)
        false_alarms = sum(line.false_alarms for line in self.lines)
        return {
            "planted": planted,
            "found": found,
            "missed": planted - found,
            "false_alarms": false_alarms,
        }

    @property
    def mistakes(self) -> list[Line]:
        return [line for line in self.lines if line.found < line.planted or line.false_alarms]


def score(project: Project, warehouse: Warehouse) -> Score:
    files = sorted(project.layout.answer_key.glob("*.parquet"))
    if not files:
        raise UsageError("There is no answer key. Run `weir generate` and `weir run` first.")
    rows = Queries(warehouse, __package__).run(
        "score", answer_keys=[*map(warehouse.parquet_relation, files)], entities=project.entities
    )
    return Score(tuple(Line(**row) for row in rows))
