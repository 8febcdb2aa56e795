"""Try the rules that `weir source add` proposes on the whole file, in a temporary project."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path

from lakeweir.core.ports import Row
from lakeweir.ingest.deliver import DeliveryRequest, deliver
from lakeweir.ingest.infer import Proposal, Request
from lakeweir.ingest.parse_cache import ParseCache
from lakeweir.pipeline.health import read_health
from lakeweir.pipeline.quarantine import Selection, quarantined_rows
from lakeweir.pipeline.run import Pipeline
from lakeweir.pipeline.verdict import OpenProblem
from lakeweir.project import files
from lakeweir.project.layout import Layout
from lakeweir.project.load import Project, load_project
from lakeweir.project.rules.entities import TIMES, Entity
from lakeweir.reconcile.queries import Queries

_EXAMPLES = 5


@dataclass(frozen=True)
class Total:
    column: str
    currency: str | None
    sum: Decimal


@dataclass(frozen=True)
class Span:
    column: str
    first: date | None
    last: date | None


@dataclass(frozen=True)
class ProposalPreview:
    records: int
    rows: dict[str, int]
    """Counts by what became of the rows: current, quarantined, duplicate and so on."""
    totals: list[Total]
    spans: list[Span]
    quarantined: list[Row]
    problems: list[OpenProblem]
    warnings: list[str]


def stage(project: Project, proposal: Proposal, scratch: Path) -> Layout:
    """Check that proposed rules fit the project, and write a scratch project with only them."""
    beside, alone = Layout(scratch / "beside"), Layout(scratch / "alone")
    settings = project.settings.model_dump(include={"name", "timezone", "duckdb"})
    staged = proposal.files | {"weir.yml": json.dumps(settings, ensure_ascii=False).encode()}
    files.write(files.in_folder(project.layout.root, "rules", files.YAML) | staged, beside.root)
    load_project(beside)
    files.write(staged, alone.root)
    return alone


def preview_of(pipeline: Pipeline, request: Request) -> ProposalPreview:
    name, entity = request.entity, pipeline.project.entity(request.entity)
    sample = DeliveryRequest(name, [request.file], "sample", pipeline.clock())
    _, manifest = deliver(
        pipeline.project, pipeline.landing, sample, ParseCache.of(pipeline.project)
    )
    pipeline.run()
    health = read_health(pipeline.landing, pipeline.lake, pipeline.clock())
    failed = [gate for gate in health.current_state.gates if gate.failing]
    queries = Queries(pipeline.warehouse, __package__)
    built = [s for s in ("silver", "set_aside") if f"{s}.{name}" in queries.tables]
    counted = queries.run("dispositions", entity=name, built=built) if built else []
    return ProposalPreview(
        records=manifest.files[0].rows,
        rows={row["disposition"]: row["records"] for row in counted},
        totals=list(_totals(queries, name, entity)) if "silver" in built else [],
        spans=_spans(queries, name, entity) if "silver" in built else [],
        quarantined=quarantined_rows(pipeline.warehouse, Selection(), _EXAMPLES),
        problems=list(health.problems),
        warnings=[f"{gate.name}: {gate.detail}" for gate in failed if not gate.blocks],
    )


def _totals(queries: Queries, name: str, entity: Entity) -> Iterator[Total]:
    for column in entity.amount_columns:
        currency = entity.currency_of(column)
        for row in queries.run("totals", entity=name, column=column, currency=currency):
            yield Total(column, **row)


def _spans(queries: Queries, name: str, entity: Entity) -> list[Span]:
    times = [column for column, kind in entity.types.items() if kind in TIMES]
    return [Span(c, *queries.run("span", entity=name, column=c)[0].values()) for c in times]
