"""`weir guard` and `weir teardown`."""

from contextlib import suppress
from datetime import date
from decimal import Decimal, InvalidOperation
from typing import TYPE_CHECKING, Annotated

import typer

from lakeweir.cli.app import command, subcommands
from lakeweir.cli.cloud.session import CloudSession, in_cloud
from lakeweir.cli.options import By, DryRun, Yes
from lakeweir.cli.output import note, print_json, progress_bar, say
from lakeweir.cli.session import Session
from lakeweir.core.errors import ServiceError, UsageError

if TYPE_CHECKING:
    from lakeweir.guard.enforcement.state import Allowance
    from lakeweir.guard.rule.facts import Facts

group = subcommands("guard", "Watch the spend, and stop compute before the budget is gone.")
Why = Annotated[str | None, typer.Option("--reason", help="Why, for the mail and the record.")]
_LAPTOP = "A laptop has no bill. Name an environment with --env, or try `weir guard simulate`."


@command("status", group)
def status(session: Session) -> None:
    """Show what is billed, what is estimated and what is coming. Wakes nothing."""
    from lakeweir.cli.render import guard_status

    if isinstance(session, CloudSession):
        guard_status.show(session)
    elif session.as_json:
        print_json({"is_guarded": False, "budgets": guard_status.budgets(session.settings)})
    else:
        say(_LAPTOP)
        guard_status.print_budgets(session.settings)


@command("tick", group)
def tick(session: Session, dry_run: DryRun = False) -> int:
    """Do what the timer does: read the bill and the usage, alert, and kill if it is time."""
    from lakeweir.cli.render.guard_status import print_turn

    cloud = in_cloud(session, _LAPTOP)
    with cloud.guard(is_dry_run=dry_run) as guard:
        turn = guard.tick()
    print_turn(cloud, turn, dry_run=dry_run)
    bill, usage = turn.facts.bill, turn.facts.usage
    is_failing = (
        bill.failure
        or usage.failure
        or usage.sku_failure
        or turn.facts.switch.trouble
        or turn.unsent_because
    )
    return ServiceError.exit_status if is_failing else 0


@command("kill", group)
def kill(
    session: Session, reason: Why = None, by: By = None, yes: Yes = False, dry_run: DryRun = False
) -> int:
    """Stop all compute, and keep it stopped until `weir guard resume`."""
    from lakeweir.cli.render.guard_status import print_turn

    cloud = in_cloud(session, _LAPTOP)
    why = _signed(cloud, "asked for it", reason, by)
    cloud.environment.require_policy()
    if not dry_run:
        cloud.require_consent(
            f"This stops every run, schedule and warehouse of {cloud.env}.", yes=yes
        )
    with cloud.guard(is_dry_run=dry_run) as guard:
        turn = guard.kill(why)
    print_turn(cloud, turn, dry_run=dry_run)
    return ServiceError.exit_status if turn.facts.switch.trouble else 0


@command("resume", group)
def resume(
    session: Session,
    budget: Annotated[
        str | None, typer.Option(metavar="N", help="A higher monthly budget, for a while.")
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="DATE", help="Its last day.  [default: the month's]")
    ] = None,
    reason: Why = None,
    by: By = None,
    yes: Yes = False,
    dry_run: DryRun = False,
) -> int:
    """Lift the kill switch, and put back exactly what it changed."""
    from lakeweir.cli.render.guard_status import print_turn
    from lakeweir.guard.rule.decide import after_allowance

    cloud = in_cloud(session, _LAPTOP)
    with cloud.guard(is_dry_run=True) as guard:
        facts = guard.facts()
        allowance = _allowance(facts, budget, until)
        did = "resumed"
        if allowance:
            did += (
                f" with a budget of {facts.budget.money(allowance.monthly)} until {allowance.until}"
            )
        why = _signed(cloud, did, reason, by)
        turn = guard.resume(why, allowance)
    if allowance and facts.policy.tears_down:
        note(f"The raise lasts to the end of {allowance.until}. {after_allowance(facts)}")
    if not dry_run:
        if turn.actions:
            cloud.require_consent(f"This lets billed compute start again in {cloud.env}.", yes=yes)
        with cloud.guard() as guard:
            turn = guard.resume(why, allowance)
    print_turn(cloud, turn, dry_run=dry_run)
    return ServiceError.exit_status if turn.facts.switch.trouble and not dry_run else 0


@command("simulate", group, needs_lake=False)
def simulate(
    session: Session,
    scenario: Annotated[str | None, typer.Argument(metavar="[SCENARIO]")] = None,
) -> None:
    """Run the real guard against a simulated cloud: a scenario's file, or a built-in one."""
    from lakeweir.cli.render import simulation as guard_story

    if scenario is None:
        guard_story.list_scenarios(session)
    else:
        guard_story.tell(session, scenario)


@command("teardown")
def teardown(
    session: Session,
    by: By = None,
    wait: Annotated[bool, typer.Option(help="Wait until Azure has deleted it all.")] = True,
    yes: Yes = False,
    dry_run: DryRun = False,
) -> None:
    """Delete the workspace, its NAT gateway and its IP. The lake stays."""
    from lakeweir.guard.generation import require_generation

    cloud = in_cloud(session, _LAPTOP)
    who = cloud.signature("a teardown", by)[1]
    cloud.environment.require_policy().require_teardown()
    resources = require_generation(cloud.lake, cloud.env).deletable
    endpoints = _endpoints(cloud)
    listed = "".join(f"\n  {each}" for each in (*endpoints, *resources))
    waits_for: str | None = resources[0]
    if not dry_run:
        question = f"This deletes, with every table and notebook in the workspace:{listed}\n"
        cloud.require_consent(f"{question}The lake stays.", yes=yes)
        waits_for = _tear_down(cloud, who, wait=wait)
    if session.as_json:
        things = {"endpoints": endpoints, "resources": resources}
        print_json({"started": not dry_run, "finished": not waits_for} | things)
    elif dry_run:
        say(f"Not started: it would delete these, in this order, and leave the lake:{listed}")
    else:
        gone = "".join(f"\n  {each}" for each in resources)
        say("Started. The timer finishes it." if waits_for else f"Deleted:{gone}\nThe lake stays.")


def _endpoints(cloud: CloudSession) -> list[str]:
    """A workspace that does not answer can still be deleted."""
    from lakeweir.guard.ports import ENDPOINTS

    with cloud.guard(is_dry_run=True) as guard, suppress(ServiceError):
        if generation := guard.facts().generation:
            compute_api = guard.compute_api_of(generation)
            return [str(each) for kind in ENDPOINTS for each in compute_api.survey(kind)]
    return []


def _tear_down(cloud: CloudSession, who: str, *, wait: bool) -> str | None:
    """Gives the resource that is not gone yet."""
    person, pause = who, cloud.pauses()
    with progress_bar() as report:
        while True:
            with cloud.teardown() as teardown:
                step = teardown.tick(by_order_of=person)
            for page in (action for action in step.actions if action.kind == "page"):
                note(f"{page.headline}. {page.detail}")
            if step.state.failure:
                raise ServiceError(f"{step.state.failure} The timer keeps trying.")
            if not (wait and step.waits_for):
                return step.waits_for
            report(f"Deleting {step.waits_for.split('/')[-2]}; Ctrl-C leaves it to the timer", 0, 0)
            person = ""  # A workspace that is built meanwhile was not asked about.
            pause()


def _signed(session: Session, did: str, reason: str | None, by: str | None) -> str:
    _, who, _ = session.signature(did, by)
    return f"{who} {did}{f' ({reason.strip()})' if reason else ''}"


def _allowance(facts: "Facts", budget: str | None, until: str | None) -> "Allowance | None":
    from lakeweir.guard.enforcement.state import Allowance
    from lakeweir.guard.months import last_day_of

    if budget is None:
        if until:
            raise UsageError("--until says how long a raised budget lasts. Give --budget too.")
        return None
    try:
        monthly = Decimal(budget)
        is_higher = facts.budget.monthly < monthly < 10**12
    except InvalidOperation:
        is_higher = False
    if not is_higher:
        raise UsageError(
            f"--budget: expected the whole month's budget, a plain number above "
            f"{facts.budget.monthly}; found {budget!r}"
        )
    try:
        last_day = date.fromisoformat(until) if until else last_day_of(facts.month)
    except ValueError:
        last_day = date.min
    if last_day < facts.now.date():
        raise UsageError(
            f"--until: expected today or a later date, such as {last_day_of(facts.month)}; "
            f"found {until!r}"
        )
    return Allowance(monthly=monthly, until=last_day)
