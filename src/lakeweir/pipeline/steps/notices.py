"""What intake saw that stops nothing, and that someone should still know."""

from collections.abc import Iterator

from lakeweir.ingest.binding import undeclared_columns
from lakeweir.ingest.ledger.batch import Batch
from lakeweir.ingest.ledger.records import Accepted
from lakeweir.ingest.verify.drift import likely_renames
from lakeweir.project.load import Project
from lakeweir.project.meta import GateResult
from lakeweir.project.rules.entities import Entity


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
