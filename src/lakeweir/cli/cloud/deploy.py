"""`weir deploy`."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lakeweir.cli.app import command
from lakeweir.cli.cloud.session import CloudSession, in_cloud
from lakeweir.cli.options import DryRun, Yes
from lakeweir.cli.output import note, print_json, print_table, say
from lakeweir.cli.session import Session
from lakeweir.core.errors import ServiceError, UsageError
from lakeweir.core.ports import RefusedError

if TYPE_CHECKING:
    from lakeweir.cloud.deploy.deployment import Deployment, Preview
    from lakeweir.cloud.deploy.doctor.azure import Account
    from lakeweir.cloud.deploy.terraform.plan import Plan
    from lakeweir.guard.generation import Generation

_SIGNS = {"create": "+", "update": "~", "destroy": "-", "replace": "-/+"}


@command("deploy")
def deploy(
    session: Session,
    no_apply: Annotated[
        bool, typer.Option("--no-apply", help="You have applied the stacks yourself. Do the rest.")
    ] = False,
    guard_only: Annotated[
        bool,
        typer.Option(
            "--guard-only",
            help="Between stacks that you apply yourself: publish the guard, and let it in.",
        ),
    ] = False,
    yes: Yes = False,
    dry_run: DryRun = False,
) -> int:
    """Build or update an environment in Azure, publish the project to it, and guard it."""
    cloud, generation = in_cloud(session), None
    flag = " --guard-only" if guard_only else " --no-apply" if no_apply else ""
    with open_deployment(cloud, f"deploy{flag}") as deployment:
        if guard_only:
            return _guard_only(cloud, deployment, yes=yes, dry_run=dry_run)
        if no_apply:
            shown: dict[str, Any] = {}
            does = f"This publishes the project to {cloud.env}, and gives the guard its access."
            if dry_run:
                note(does)
            else:
                cloud.require_consent(does, yes=yes)
                generation = deployment.finish_by_hand()
                _hold_again(cloud)
                _store_prices(cloud, deployment, {})
                note(_price_line(deployment))
        else:
            preview = deployment.preview(may_rebuild=False)
            shown = show(cloud, deployment, preview)
            generation = None if dry_run else carry_out(cloud, deployment, preview, yes=yes)
    if session.as_json:
        print_json({"deployed": generation is not None, **shown, "generation": generation})
    elif generation:
        say(f"{cloud.env} is deployed and guarded: {describe(generation)}", "green")
        say(cloud.advice("`weir smoke` now tries it from end to end."))
    else:
        say("Nothing was applied." if dry_run else "Only the permanent parts are deployed.")
    return 0 if generation or dry_run else UsageError.exit_status


def _guard_only(cloud: CloudSession, deployment: "Deployment", *, yes: bool, dry_run: bool) -> int:
    does, generation = (
        f"This publishes the Functions and the guard to {cloud.env}.",
        None,
    )
    if dry_run:
        note(does)
    else:
        cloud.require_consent(does, yes=yes)
        generation = deployment.guard_by_hand()
    if cloud.as_json:
        print_json({"deployed": False, "generation": generation})
    elif generation:
        say(f"{cloud.env} is guarded: {describe(generation)}", "green")
    else:
        say("Nothing was applied." if dry_run else "The guard is published, and has no workspace.")
    return 0


def _require_fit(account: Callable[[], "Account"], has_workspace: Callable[[], bool]) -> None:
    """A login that may not see the offer can still deploy, and so can a working environment."""
    from lakeweir.cloud.deploy.offers import TO_UPGRADE, spending_limit, why_unfit

    with suppress(RefusedError):
        if (why := why_unfit(found := account())) and not has_workspace():
            raise UsageError(f"{why} Nothing was built. {TO_UPGRADE}")
        if limit := spending_limit(found):
            note(limit)


def _hold_again(cloud: CloudSession) -> None:
    """Publishing the job has undone what the kill switch had changed in it."""
    with cloud.guard() as guard:
        if latch := guard.facts().switch.latch:
            guard.kill(latch.reason)
            note(cloud.advice("The kill switch still holds. `weir guard resume` lifts it."))


def _store_prices(cloud: CloudSession, deployment: "Deployment", plans: dict[str, "Plan"]) -> None:
    with cloud.guard() as guard:
        deployment.pricing.store(guard.memory, plans)


def _price_line(deployment: "Deployment") -> str:
    from lakeweir.cli.render.guard_prices import price_line

    policy, prices = deployment.environment.require_policy(), deployment.pricing.prices
    return f"{price_line(policy.budget, policy.region, prices)} {prices.failure}".rstrip()


@contextmanager
def open_deployment(cloud: CloudSession, typed: str) -> Iterator["Deployment"]:
    from lakeweir.adapters.duckdb.warehouse import dbt_target
    from lakeweir.cloud.deploy.doctor.release import require_release
    from lakeweir.cloud.deploy.ownership import require_own_groups
    from lakeweir.cloud.deploy.package.build import build_package
    from lakeweir.cloud.deploy.programs import require_programs
    from lakeweir.project.scaffold.create import ensure_operations
    from lakeweir.transform.check import check_models

    if behind := require_release(cloud.layout):
        note(behind)
    environment = cloud.environment
    from lakeweir.adapters.azure.cost import CostManagement
    from lakeweir.adapters.azure.resources import ResourceManager
    from lakeweir.adapters.azure.retail_prices import RetailPrices
    from lakeweir.adapters.azure.subscription import Subscription
    from lakeweir.adapters.databricks.administration import Administration
    from lakeweir.adapters.databricks.metastore import UnityCatalog
    from lakeweir.adapters.databricks.sign_in import workspace_client
    from lakeweir.cloud.deploy.deployment import Deployment
    from lakeweir.cloud.deploy.pricing import Pricing

    environment.require_policy()
    if not environment.settings.region:
        raise UsageError(f"Say where it is, as environments.{environment.name}.region in weir.yml.")
    require_programs("terraform", "az", "databricks")
    subscription = (
        cloud.credential,
        str(environment.settings.subscription),
        environment.settings.management,
    )
    resources, names = ResourceManager(*subscription), environment.settings.names
    _require_fit(
        Subscription(*subscription).account,
        lambda: bool(resources.workspaces_in(names.workspace_group)),
    )
    groups = Subscription(*subscription).groups()
    require_own_groups(groups, environment.settings.names, cloud.settings.name, environment.name)
    check_models(cloud.loaded, dbt_target(cloud.layout))
    if ensure_operations(cloud.layout):
        note("Wrote infra/ and runbooks/, which this project did not have. Commit them.")
    pricing = Pricing(
        environment,
        RetailPrices(url) if (url := environment.settings.prices_url) else None,
        CostManagement(*subscription),
        groups,
        lambda: resources.has_storage_account(names.foundation_group, names.storage),
    )
    # Afresh each time, since the Databricks CLI keeps a workspace's state beside the bundle.
    with tempfile.TemporaryDirectory(prefix="weir-") as folder:
        try:
            yield Deployment(
                cloud.layout,
                environment,
                build_package(cloud.loaded, Path(folder)),
                resources,
                lambda its: Administration(
                    workspace_client(its.workspace_url, cloud.credential, None, its.workspace_id)
                ),
                lambda url: UnityCatalog(workspace_client(url, cloud.credential)),
                lambda doing: note(f"{doing}…"),
                pricing,
            )
        except ServiceError as error:
            raise ServiceError(f"{error}\n`weir {typed}` is safe to run again.") from error


def carry_out(
    cloud: CloudSession, deployment: "Deployment", preview: "Preview", then: str = "", *, yes: bool
) -> "Generation | None":
    def confirm(plan: "Plan") -> None:
        lost = "".join(f"\n  {each.address}" for each in plan.resources if each.is_lost)
        cloud.require_consent(f"The plan for {plan.stack} also destroys:{lost}\n", yes=yes)

    does = f"This applies the plans to {cloud.env}, which is billed, and publishes the project."
    cloud.require_consent(does + then, yes=yes)
    generation = deployment.carry_out(preview, confirm)
    _store_prices(cloud, deployment, preview.plans)
    return generation


def show(cloud: CloudSession, deployment: "Deployment", preview: "Preview") -> dict[str, Any]:
    """Gives the same for --json."""
    from lakeweir.cloud.deploy.idle_cost import idle_cost

    items = idle_cost(preview.plans.values())
    total = sum(each.monthly for each in items)
    pricing, prices = deployment.pricing, _price_line(deployment)
    held_back = preview.held_back and cloud.advice(preview.held_back)
    if not cloud.as_json:
        for plan in preview.plans.values():
            _print_plan(plan, cloud.layout.root)
        if "catalog" not in preview.plans and not held_back:
            say("catalog: planned after the other stacks are applied. It costs nothing while idle.")
        say("\nA month in which nothing runs, in USD at list price:", bold=True)
        rows = [(each.item, each.count, each.monthly) for each in items]
        print_table(("", "", ""), [*rows, ("Total", None, total)], indent=2)
        say(prices)
        if rate := pricing.exchange_rate:
            amount = deployment.environment.require_policy().budget.monthly * rate
            say(f"The bill is in {pricing.billed_in}, so Azure's own budget is {amount:,.0f}.")
        say()
    if held_back:
        note(f"The workspace stack is left out, also of that cost. {held_back}")
    plans = {
        name: [{"address": each.address, "action": each.action} for each in plan.changes]
        for name, plan in preview.plans.items()
    }
    cost = {"currency": "USD", "monthly": total, "items": [asdict(each) for each in items]}
    return {"plans": plans, "idle_cost": cost, "prices": prices, "held_back": held_back}


def _print_plan(plan: "Plan", root: Path) -> None:
    actions = Counter(each.action for each in plan.changes)
    if not actions:
        say(f"{plan.stack}: no changes")
        return
    summary = ", ".join(f"{number} to {action}" for action, number in actions.items())
    say(f"{plan.stack}: {summary}; in full in {plan.file.relative_to(root)}", bold=True)
    for each in plan.changes:
        why = f" ({', '.join(each.changed)})" if each.changed else ""
        say(f"  {_SIGNS[str(each.action)]} {each.address}{why}", "red" if each.is_lost else None)


def describe(generation: "Generation") -> str:
    from lakeweir.guard.months import when

    trial = f", on trial until {when(end)}" if (end := generation.trial_ends_at) else ""
    return f"generation {generation.number}, at {generation.workspace_url}{trial}."
