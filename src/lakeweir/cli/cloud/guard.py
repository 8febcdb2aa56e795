"""The `weir guard` commands, which watch and stop spending, and `weir teardown`."""

from datetime import date
from decimal import Decimal, InvalidOperation
from typing import TYPE_CHECKING, Annotated

import typer

from lakeweir.cli.app import command, subcommands
from lakeweir.cli.options import DECIDING, DRY_RUN
from lakeweir.cli.output import note, print_json, say
from lakeweir.cli.session import CloudSession, Session
from lakeweir.core.errors import ServiceError, UsageError

if TYPE_CHECKING:
    from lakeweir.guard.enforcement import Allowance
    from lakeweir.guard.rule import Facts

group = subcommands("guard", "Watch the spend, and stop compute before the budget is gone.")
Why = Annotated[
    str | None, typer.Option("--reason", help="Why you do this, for the alert and the record.")
]
_LAPTOP = "A laptop has no bill. Name an environment with --env, or try `weir guard simulate`."


@command("status", group)
def status(session: Session) -> None:
    """Show this month's billed, estimated and forecast spend, and the kill switch.

    It starts no compute. Without --env, it lists the budgets.
    """
    from lakeweir.cli.render import guard_prices, guard_status

    if isinstance(session, CloudSession):
        guard_status.show(session)
    elif session.as_json:
        print_json({"is_guarded": False, "budgets": guard_prices.budgets(session.settings)})
    else:
        say(_LAPTOP)
        guard_prices.print_budgets(session.settings)


@command("tick", group, takes=DRY_RUN)
def tick(session: Session) -> int:
    """Run the guard once, as its timer does.

    It reads the bill and the usage, sends alerts, and stops all compute if the budget needs that.
    """
    from lakeweir.cli.render.guard_status import print_turn

    cloud = session.in_cloud(_LAPTOP)
    with cloud.guarding.guard(is_dry_run=cloud.dry_run) as guard:
        turn = guard.tick()
    print_turn(cloud, turn)
    bill, usage = turn.facts.bill, turn.facts.usage
    is_unread = bill.failure or usage.failure or usage.sku_failure
    is_failing = is_unread or turn.facts.switch.trouble or turn.unsent_because
    return ServiceError.exit_status if is_failing else 0


@command("kill", group, takes=DECIDING)
def kill(session: Session, reason: Why = None) -> int:
    """Stop all compute, and keep it stopped until `weir guard resume`."""
    from lakeweir.cli.render.guard_status import print_turn

    cloud = session.in_cloud(_LAPTOP)
    why = _signed(cloud, "asked for it", reason)
    cloud.environment.require_policy()
    if not cloud.dry_run:
        cloud.require_consent(f"This stops every run, schedule and warehouse of {cloud.env}.")
    with cloud.guarding.guard(is_dry_run=cloud.dry_run) as guard:
        turn = guard.kill(why)
    print_turn(cloud, turn)
    return ServiceError.exit_status if turn.facts.switch.trouble else 0


@command("resume", group, takes=DECIDING)
def resume(
    session: Session,
    budget: Annotated[
        str | None, typer.Option(metavar="N", help="Raise the monthly budget to this, for a while.")
    ] = None,
    until: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="The last day of --budget.  [default: the month's]"),
    ] = None,
    reason: Why = None,
) -> int:
    """Lift the kill switch, and restore exactly what it changed."""
    from lakeweir.cli.render.guard_status import print_turn
    from lakeweir.guard.rule import after_allowance

    cloud = session.in_cloud(_LAPTOP)
    with cloud.guarding.guard(is_dry_run=True) as guard:
        facts = guard.facts()
        allowance = _allowance(facts, budget, until)
        did = "resumed"
        if allowance:
            monthly = facts.budget.money(allowance.monthly)
            did += f" with a budget of {monthly} until {allowance.until}"
        why = _signed(cloud, did, reason)
        turn = guard.resume(why, allowance)
    if allowance and facts.policy.tears_down:
        note(f"The raise lasts to the end of {allowance.until}. {after_allowance(facts)}")
    if not cloud.dry_run:
        if turn.actions:
            cloud.require_consent(f"This lets billed compute start again in {cloud.env}.")
        with cloud.guarding.guard() as guard:
            turn = guard.resume(why, allowance)
    print_turn(cloud, turn)
    return ServiceError.exit_status if turn.facts.switch.trouble and not cloud.dry_run else 0


@command("simulate", group, needs_lake=False)
def simulate(
    session: Session,
    scenario: Annotated[
        str | None,
        typer.Argument(metavar="[SCENARIO]", help="A built-in scenario, or a scenario's file."),
    ] = None,
) -> None:
    """Run the real guard against a simulated cloud, or list the built-in scenarios."""
    from lakeweir.cli.render import simulation

    if scenario is None:
        simulation.list_scenarios(session)
    else:
        simulation.show(session, scenario)


@command("teardown", takes=DECIDING)
def teardown(
    session: Session,
    wait: Annotated[bool, typer.Option(help="Wait until Azure has deleted it all.")] = True,
) -> None:
    """Delete an environment's workspace, NAT gateway and public IP, and keep its lake."""
    from lakeweir.guard.generation import require_generation

    cloud = session.in_cloud(_LAPTOP)
    who = cloud.decider()
    cloud.environment.require_policy().require_teardown()
    resources = require_generation(cloud.lake, cloud.env).deletable
    endpoints = cloud.guarding.list_endpoints()
    listed = "".join(f"\n  {each}" for each in (*endpoints, *resources))
    waits_for: str | None = resources[0]
    if not cloud.dry_run:
        question = f"This deletes, with every table and notebook in the workspace:{listed}\n"
        cloud.require_consent(f"{question}The lake stays.")
        waits_for = cloud.guarding.tear_down(who, wait=wait)
    if session.as_json:
        things = {"endpoints": endpoints, "resources": resources}
        print_json({"started": not cloud.dry_run, "finished": not waits_for} | things)
    elif cloud.dry_run:
        say(f"Not started: it would delete these, in this order, and leave the lake:{listed}")
    else:
        gone = "".join(f"\n  {each}" for each in resources)
        say("Started. The timer finishes it." if waits_for else f"Deleted:{gone}\nThe lake stays.")


def _signed(session: Session, did: str, reason: str | None) -> str:
    return f"{session.decider()} {did}{f' ({reason.strip()})' if reason else ''}"


def _allowance(facts: "Facts", budget: str | None, until: str | None) -> "Allowance | None":
    from lakeweir.guard.enforcement import Allowance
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
