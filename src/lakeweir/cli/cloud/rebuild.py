"""`weir rebuild`."""

from typing import TYPE_CHECKING, Any

from lakeweir.cli.app import command
from lakeweir.cli.cloud.deploy import carry_out, describe, open_deployment, show
from lakeweir.cli.cloud.session import CloudSession, in_cloud
from lakeweir.cli.options import DryRun, Yes
from lakeweir.cli.output import count, print_json, print_table, say
from lakeweir.cli.session import Session
from lakeweir.core.errors import ServiceError, UsageError

if TYPE_CHECKING:
    from lakeweir.cloud.runs.replay import Comparison
    from lakeweir.guard.generation import Generation


@command("rebuild")
def rebuild(session: Session, yes: Yes = False, dry_run: DryRun = False) -> int:
    """After a teardown: a new workspace, its tables from the lake, and their totals compared."""
    from lakeweir.cloud.deploy.doctor.release import require_release
    from lakeweir.cloud.generations import has_had_a_workspace
    from lakeweir.guard.generation import read_generation

    cloud = in_cloud(session)
    require_release(cloud.layout)
    if not has_had_a_workspace(cloud.lake):
        raise UsageError(f"{cloud.env} has never had a workspace. `weir deploy` makes the first.")
    before = read_generation(cloud.lake)
    if why := cloud.environment.why_nothing_may_be_built(before):
        raise UsageError(why)
    with open_deployment(cloud, "rebuild") as deployment:
        preview = deployment.preview(may_rebuild=True)
        if before and preview.is_recorded:
            _require_unfinished(cloud, before)
        shown = show(cloud, deployment, preview)
        loads = " Its job and warehouse then build every table again."
        generation = None if dry_run else carry_out(cloud, deployment, preview, loads, yes=yes)
        if generation:
            outcome = cloud.run(full_refresh=False, as_of=None, yes=True)
            is_broken = any(step.status == "error" for step in outcome.built)
            return _report(cloud, generation, shown, is_broken=is_broken)
    if session.as_json:
        print_json({"rebuilt": False, **shown})
    else:
        say("Nothing was applied.")
    return 0


def _require_unfinished(cloud: CloudSession, generation: "Generation") -> None:
    from lakeweir.cloud.runs.replay import Replay, comparison_path, read_comparison

    if Replay.pending(cloud.lake, generation):
        return
    earlier = ""
    if comparison := read_comparison(cloud.lake, generation):
        earlier = (
            f" When it was rebuilt, its totals compared as {comparison.status}: "
            f"see {comparison_path(generation)} in the lake."
        )
    raise UsageError(
        f"{cloud.env} still has its workspace.{earlier} `weir deploy` updates it, and "
        "`weir run --full-refresh` builds its tables again."
    )


def _report(
    cloud: CloudSession, generation: "Generation", shown: dict[str, Any], *, is_broken: bool
) -> int:
    from lakeweir.cli.render import summary
    from lakeweir.cloud.runs.replay import read_comparison

    comparison, health = read_comparison(cloud.lake, generation), cloud.health()
    if cloud.as_json:
        totals = comparison and comparison.model_dump() | {"status": comparison.status}
        found = {"generation": generation, "totals": totals, "problems": health.problems}
        print_json({"rebuilt": comparison is not None, **shown, **found})
    else:
        say(f"{cloud.env} has a new, guarded workspace: {describe(generation)}")
        if comparison:
            _print_comparison(comparison)
        else:
            unfinished = "No total was compared. Fix what is below, and run `weir rebuild` again."
            say(cloud.advice(unfinished), "red")
        summary.print_verdict(health)
    if is_broken or comparison is None:
        return ServiceError.exit_status
    return bool(comparison.differences or health.problems)


def _print_comparison(comparison: "Comparison") -> None:
    totals, record = count(comparison.compared, "total"), comparison.teardown
    if not comparison.compared:
        say(f"NOT_CHECKED: {record} holds no totals of a whole reconciliation.", "yellow")
    elif not comparison.differences:
        say(f"All {totals} are the same as in {record}.", "green")
    else:
        say(f"Of {totals}, these differ from {record}:", "red")
        rows = [(each.total, each.before, each.after) for each in comparison.differences]
        print_table(("total", "then", "now"), rows, indent=2)
        if comparison.changes:
            say(f"That may be because {', and '.join(comparison.changes)}.")
