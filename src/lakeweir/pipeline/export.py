"""The `weir export` command, which writes tables as Parquet and reconciles the files with them."""

from collections.abc import Mapping
from pathlib import Path

from lakeweir.core.chain import chain_head
from lakeweir.ingest.ledger import Ledger
from lakeweir.ingest.without_manifest import to_be_taken
from lakeweir.pipeline.export_files import Exported, ExportedTable, Trust, write_export
from lakeweir.pipeline.health import health_of
from lakeweir.pipeline.run import Pipeline
from lakeweir.pipeline.state.history import Journal
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.layers import check_export, is_about_export
from lakeweir.reconcile.memory import Kept
from lakeweir.reconcile.queries import Queries
from lakeweir.reconcile.results import Result


def export(pipeline: Pipeline, folder: Path, *, silver: bool) -> Exported:
    """Run the ladder and then export, so that the export's verdict is up to date."""
    pipeline.reconcile(rehash=False)
    return export_as_checked(pipeline, folder, silver=silver)


def export_as_checked(
    pipeline: Pipeline,
    folder: Path,
    *,
    silver: bool,
    reused: Mapping[ExportedTable, Result] | None = None,
) -> Exported:
    """Export, for a caller that has just run the ladder itself.

    The tables that are `reused` are not written again. Each comes with the check of its file.
    """
    reused = reused or {}
    project, lake = pipeline.project, pipeline.lake
    journal = Journal("export", lake, pipeline.clock, None, pipeline.tariff)
    current_state, queries = journal.current_state, Queries(pipeline.warehouse)
    # What the last export came to has no bearing on this one.
    landing, listed = pipeline.landing, list(pipeline.landing.list())
    due = to_be_taken(pipeline.project, landing, listed)
    health = health_of(landing, listed, lake, Ledger(lake).count, pipeline.clock(), due)
    health = health.without(is_about_export)
    trust = Trust(
        verdict=health.verdict.trust,
        chain_head=chain_head(lake),
        build_id=current_state.build_id,
        as_of=current_state.as_of,
        ladder={rung.value: verdict.value for rung, verdict in health.rungs.items()},
        open_problems=tuple(f"{problem.subject}: {problem.cause}" for problem in health.problems),
    )
    with journal.step("export"):
        gold = Gold(
            {model.table: model for model in current_state.models}, project.entities, queries
        )
        exported = write_export(project, gold, lake, folder, trust, silver=silver, reused=reused)
        held = {each.table: reused[each] for each in exported.tables if each in reused}
        checked = check_export(
            lake, Kept(queries), project.layout.root, current_state.build_id, held
        )
        journal.ladder = [*held.values(), *checked]
    others = (result for result in current_state.ladder if not is_about_export(result))
    journal.update(ladder=(*others, *journal.ladder))
    pipeline.record(journal)
    return exported
