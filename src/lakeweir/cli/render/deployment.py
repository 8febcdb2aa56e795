"""Prints a deployment's plans and their cost, and a rebuild's totals."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path

from lakeweir.cli.output import count, note, print_json, print_table, say
from lakeweir.cli.render.guard_prices import price_line
from lakeweir.cli.render.summary import print_verdict
from lakeweir.cli.session import Session
from lakeweir.cloud.deploy import Plan, Preview, Pricing, idle_cost
from lakeweir.cloud.runs import Comparison
from lakeweir.guard.generation import Generation
from lakeweir.guard.months import when
from lakeweir.pipeline.health import Health

_SIGNS = {"create": "+", "update": "~", "destroy": "-", "replace": "-/+"}


def describe(generation: Generation) -> str:
    trial = f", on trial until {when(end)}" if (end := generation.trial_ends_at) else ""
    return f"generation {generation.number}, at {generation.workspace_url}{trial}."


def describe_prices(pricing: Pricing) -> str:
    policy, prices = pricing.environment.require_policy(), pricing.prices
    return f"{price_line(policy.budget, policy.region, prices)} {prices.failure}".rstrip()


def show_preview(session: Session, preview: Preview, pricing: Pricing) -> dict[str, object]:
    """Print the plans and their idle cost, and return the same for --json."""
    items = idle_cost(preview.plans.values())
    total, prices = sum(each.monthly for each in items), describe_prices(pricing)
    held_back = preview.held_back and session.advice(preview.held_back)
    if not session.as_json:
        for plan in preview.plans.values():
            _print_plan(plan, session.layout.root)
        if "catalog" not in preview.plans and not held_back:
            say("catalog: planned after the other stacks are applied. It costs nothing while idle.")
        say("\nA month in which nothing runs, in USD at list price:", bold=True)
        rows = [(each.item, each.count, each.monthly) for each in items]
        print_table(("", "", ""), [*rows, ("Total", None, total)], indent=2)
        say(prices)
        if rate := pricing.exchange_rate:
            amount = pricing.environment.require_policy().budget.monthly * rate
            say(f"The bill is in {pricing.billed_in}, so Azure's own budget is {amount:,.0f}.")
        say()
    if held_back:
        note(f"The workspace stack is left out of the plans and the cost. {held_back}")
    plans = {
        name: [{"address": each.address, "action": each.action} for each in plan.changes]
        for name, plan in preview.plans.items()
    }
    cost = {"currency": "USD", "monthly": total, "items": [asdict(each) for each in items]}
    return {"plans": plans, "idle_cost": cost, "prices": prices, "held_back": held_back}


def show_rebuilt(
    session: Session,
    generation: Generation,
    comparison: Comparison | None,
    health: Health,
    preview: dict[str, object],
) -> None:
    if session.as_json:
        totals = comparison and comparison.model_dump() | {"status": comparison.status}
        found = {"generation": generation, "totals": totals, "problems": health.problems}
        print_json({"rebuilt": comparison is not None, **preview, **found})
        return
    say(f"{session.env} has a new, guarded workspace: {describe(generation)}")
    if comparison:
        _print_comparison(comparison)
    else:
        unfinished = "No total was compared. Fix what is below, and run `weir rebuild` again."
        say(session.advice(unfinished), "red")
    print_verdict(health)


def _print_plan(plan: Plan, root: Path) -> None:
    actions = Counter(each.action for each in plan.changes)
    if not actions:
        say(f"{plan.stack}: no changes")
        return
    summary = ", ".join(f"{number} to {action}" for action, number in actions.items())
    say(f"{plan.stack}: {summary}; in full in {plan.file.relative_to(root)}", bold=True)
    for each in plan.changes:
        why = f" ({', '.join(each.changed)})" if each.changed else ""
        say(f"  {_SIGNS[str(each.action)]} {each.address}{why}", "red" if each.is_lost else None)


def _print_comparison(comparison: Comparison) -> None:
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
