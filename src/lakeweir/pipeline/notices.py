"""What intake saw that stops nothing, and that someone should still know."""

from collections.abc import Iterator

from lakeweir.intake.batch import Batch
from lakeweir.intake.binding import undeclared_columns
from lakeweir.intake.ledger import Accepted
from lakeweir.intake.scan import parse_options
from lakeweir.pipeline.history import GateResult
from lakeweir.project.load import Project
from lakeweir.project.rules import Entity


def intake_warnings(project: Project, batch: Batch) -> Iterator[GateResult]:
    for name, entity in project.entities.items():
        live = [accepted for accepted in batch.of(name) if not batch.retirement(accepted)]
        delivered = {c for a in live for source in a.reading.sources for c in source.columns}
        undeclared = undeclared_columns(entity, sorted(delivered))
        yield _warning(name, "undeclared_columns", undeclared, "kept in Bronze only")
        if skipped := [sheet for accepted in live for sheet in accepted.reading.skipped_sheets]:
            yield _warning(name, "skipped_sheets", skipped, "not read, since they lack the header")
        if failures := [failure for accepted in live if (failure := _outdated(accepted, entity))]:
            yield _warning(name, "earlier_file_options", failures, "still read as before")


def _outdated(accepted: Accepted, entity: Entity) -> str | None:
    if accepted.reading.parse_options == parse_options(entity):
        return None
    return f"{accepted.delivery} ({accepted.rereadings[-1].failure})"


def _warning(entity: str, name: str, items: list[str], what: str) -> GateResult:
    detail = f"{what}: {', '.join(items[:10])}{', ...' if len(items) > 10 else ''}" if items else ""
    return GateResult(model=entity, name=name, severity="warn", failing=len(items), detail=detail)
