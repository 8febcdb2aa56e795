"""The `weir deploy`, `rebuild` and `package` commands, which build an environment in Azure."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from lakeweir.cli.app import command
from lakeweir.cli.options import ASKING
from lakeweir.cli.output import note, print_json, say
from lakeweir.cli.session import CloudSession, Session
from lakeweir.core.errors import ServiceError, UsageError

_NO_APPLY = "Do not run Terraform, since you have applied every stack yourself. Do the rest."
_GUARD_ONLY = "Only publish the Functions and guard the workspace, between stacks that you apply."


@command("deploy", takes=ASKING)
def deploy(
    session: Session,
    no_apply: Annotated[bool, typer.Option("--no-apply", help=_NO_APPLY)] = False,
    guard_only: Annotated[bool, typer.Option("--guard-only", help=_GUARD_ONLY)] = False,
) -> int:
    """Build or update an environment in Azure, publish the project to it, and guard it.

    It shows Terraform's plans and their monthly cost, and asks before it applies them.
    """
    from lakeweir.app.session import open_deployer
    from lakeweir.cli.render.deployment import describe, describe_prices, show_preview

    cloud, generation, shown = session.in_cloud(), None, {}
    flag = " --guard-only" if guard_only else " --no-apply" if no_apply else ""
    with open_deployer(cloud, f"deploy{flag}") as deployer:
        if guard_only:
            if _may(cloud, f"This publishes the Functions and the guard to {cloud.env}."):
                generation = deployer.publish_guard()
        elif no_apply:
            does = f"This publishes the project to {cloud.env}, and gives the guard its access."
            if _may(cloud, does):
                generation = deployer.publish_all()
                note(describe_prices(deployer.pricing))
        else:
            preview = deployer.plan()
            shown = show_preview(cloud, preview, deployer.pricing)
            generation = None if cloud.dry_run else deployer.apply(preview)
    is_deployed = generation is not None and not guard_only
    if cloud.as_json:
        print_json({"deployed": is_deployed, **shown, "generation": generation})
    elif cloud.dry_run:
        say("Nothing was applied.")
    elif not generation:
        no_workspace = "The guard is published, and has no workspace."
        say(no_workspace if guard_only else "Only the permanent parts are deployed.")
    elif guard_only:
        say(f"{cloud.env} is guarded: {describe(generation)}", "green")
    else:
        say(f"{cloud.env} is deployed and guarded: {describe(generation)}", "green")
        say(cloud.advice("`weir smoke` now tries it from end to end."))
    return 0 if is_deployed or guard_only or cloud.dry_run else UsageError.exit_status


def _may(cloud: CloudSession, what_it_does: str) -> bool:
    """Ask for consent, and return True. In a dry run, only print the action, and return False."""
    (note if cloud.dry_run else cloud.require_consent)(what_it_does)
    return not cloud.dry_run


@command("rebuild", takes=ASKING)
def rebuild(session: Session) -> int:
    """Create a new workspace after a teardown, and rebuild its tables from the lake.

    It then compares their totals with those that were saved before the teardown.
    """
    from lakeweir.app.session import open_deployer, require_rebuildable
    from lakeweir.cli.render.deployment import show_preview, show_rebuilt
    from lakeweir.cloud.runs import read_comparison

    cloud = session.in_cloud()
    before = require_rebuildable(cloud)
    with open_deployer(cloud, "rebuild") as deployer:
        preview = deployer.plan_rebuild(before)
        shown = show_preview(cloud, preview, deployer.pricing)
        loads = " Its job and warehouse then build every table again."
        if not cloud.dry_run and (generation := deployer.apply(preview, loads)):
            cloud.yes = True  # The question above covered the run.
            outcome = cloud.runner.run(full_refresh=False, as_of=None, confirmation=None)
            comparison, health = read_comparison(cloud.lake, generation), cloud.health()
            show_rebuilt(cloud, generation, comparison, health, shown)
            if comparison is None or any(step.status == "error" for step in outcome.built):
                return ServiceError.exit_status
            return bool(comparison.differences or health.problems)
    if cloud.as_json:
        print_json({"rebuilt": False, **shown})
    else:
        say("Nothing was applied.")
    return 0


@command("package")
def package(
    session: Session,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder to write to.  [default: dist/]")
    ] = None,
) -> None:
    """Build the Functions' zip and the job's bundle, without publishing them."""
    from lakeweir.app.session import deploying
    from lakeweir.outputs.evidence import require_writable

    require_writable(folder := out or session.layout.root / "dist", session.layout)
    built = deploying.package(session, folder)
    environments = [name for name, each in session.settings.environments.items() if each.storage]
    if session.as_json:
        print_json({"ok": True, **asdict(built), "environments": environments})
        return
    say(f"Functions: {built.functions}\nBundle:    {built.bundle}\nWheel:     {built.wheel.name}")
    if not environments:
        say("No environment in weir.yml names its storage, so these cannot run yet.", "yellow")
