"""The intake step: where a run gets its deliveries, and the warnings that they raise."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from lakeweir.core.ports import Clock, Store
from lakeweir.ingest.binding import undeclared_columns
from lakeweir.ingest.ledger import Accepted, Batch
from lakeweir.ingest.sweep import Intake, Meanwhile, Progress
from lakeweir.ingest.sweep_result import Swept
from lakeweir.ingest.verify import likely_renames
from lakeweir.project.load import Project
from lakeweir.project.meta import GateResult
from lakeweir.project.rules.entities import Entity


class Feed(Protocol):
    def take_in(self, run_id: str, progress: Progress) -> Swept:
        """Verify what is in landing."""

    def includes(self, accepted: Accepted) -> bool:
        """Whether this run includes the delivery. One that is loaded must stay included."""

    def has_more(self) -> bool:
        """Tell whether another batch follows, so that the whole ladder can wait for it."""


@dataclass(frozen=True)
class Everything:
    """The feed for a local run, which takes every delivery in one batch."""

    project: Project
    landing: Store
    lake: Store
    clock: Clock
    meanwhile: Meanwhile = lambda: None

    def take_in(self, run_id: str, progress: Progress) -> Swept:
        intake = Intake(self.project, self.landing, self.lake, self.clock, run_id)
        return intake.sweep(progress, self.meanwhile)

    def includes(self, accepted: Accepted) -> bool:
        return True

    def has_more(self) -> bool:
        return False


def intake_warnings(project: Project, batch: Batch) -> Iterator[GateResult]:
    for name, entity in project.entities.items():
        live = [accepted for accepted in batch.of(name) if not batch.retirement(accepted)]
        yield _warning(name, "undeclared_columns", _undeclared(entity, live), "kept in Bronze only")
        if doubts := _doubts(live):
            yield _warning(name, "doubtful_rows", doubts, "in quarantine")


def _undeclared(entity: Entity, live: list[Accepted]) -> list[str]:
    layouts = sorted({source.columns for accepted in live for source in accepted.reading.sources})
    was = {new: name for each in layouts for name, new in likely_renames(entity, each).items()}
    undeclared = undeclared_columns(entity, sorted({c for layout in layouts for c in layout}))
    return [f"{c} (is it {was[c]}? List it under `from`)" if c in was else c for c in undeclared]


def _doubts(live: list[Accepted]) -> list[str]:
    sources = ((accepted, source) for accepted in live for source in accepted.reading.sources)
    return [f"{s.name} in {a.delivery} ({doubt})" for a, s in sources for doubt in s.doubts]


def _warning(entity: str, name: str, items: list[str], what: str) -> GateResult:
    detail = f"{what}: {', '.join(items[:10])}{', ...' if len(items) > 10 else ''}" if items else ""
    return GateResult(model=entity, name=name, severity="warn", failing=len(items), detail=detail)
