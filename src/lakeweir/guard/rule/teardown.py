"""Deciding when to delete a workspace: on the bill or a trial's end, never on an estimate."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from lakeweir.guard.enforcement.state import Order, Teardowns
from lakeweir.guard.generation import Generation
from lakeweir.guard.months import when
from lakeweir.guard.rule.actions import Action
from lakeweir.guard.rule.facts import BEFORE_TRIAL_ENDS, Facts

_WARNINGS = (timedelta(hours=24), timedelta(hours=72))


def noting_the_bill(facts: Facts, teardowns: Teardowns) -> Teardowns:
    """Record which workspace exists when the bill first reaches the budget."""
    is_reached = facts.bill.of_month(facts.month) >= facts.limit
    if not is_reached or (key := _budget_key(facts)) in teardowns.bill_reached:
        return teardowns
    existing = _identity(facts.generation) if facts.generation else None
    return teardowns.changed(bill_reached=teardowns.bill_reached | {key: existing})


def trial_matters(facts: Facts, generation: Generation) -> bool:
    """Whether the trial's end is near enough to ask Azure if the workspace is still on trial."""
    deadline = _deadline(facts, generation)
    is_near = deadline is not None and facts.now >= deadline - max(_WARNINGS)
    return is_near and (facts.policy.tears_down or facts.now < (deadline or facts.now))


def order_due(
    facts: Facts, teardowns: Teardowns, generation: Generation, *, is_trial: bool
) -> Order | None:
    if not facts.policy.tears_down:
        return None
    money, now, trial_end = facts.budget.money, facts.now, generation.trial_ends_at
    if teardowns.bill_reached.get(_budget_key(facts)) == _identity(generation):
        billed = facts.bill.of_month(facts.month)
        if billed >= facts.limit and not facts.bill.is_rough:
            reason = f"Azure has billed {money(billed)}, and the budget is {money(facts.limit)}"
            return Order(generation=generation, cause="budget", reason=reason, at=now)
    if is_trial and trial_end and now >= trial_end - BEFORE_TRIAL_ENDS:
        reason = f"its trial ends at {when(trial_end)}"
        return Order(generation=generation, cause="trial", reason=reason, at=now)
    return None


def trial_warnings(facts: Facts, generation: Generation) -> Iterator[Action]:
    deadline = _deadline(facts, generation)
    if deadline is None or facts.now >= deadline:
        return
    if ahead := next((each for each in _WARNINGS if facts.now >= deadline - each), None):
        if facts.policy.tears_down:
            reason = f"the trial workspace will be deleted at {when(deadline)}"
            detail = "The lake stays. To keep the workspace, upgrade it, or turn `teardown` off."
        else:
            reason = f"the workspace's trial ends at {when(deadline)}"
            detail = "`weir guard status` shows what a month will cost from then on."
        reason += f", within {ahead / timedelta(hours=1):.0f} hours"
        yield facts.warning("trial-ending", f"{ahead} before {deadline}", reason, detail)


def _deadline(facts: Facts, generation: Generation) -> datetime | None:
    end = generation.trial_ends_at
    return end - BEFORE_TRIAL_ENDS if end and facts.policy.tears_down else end


def _identity(generation: Generation) -> str:
    return f"{generation.number} {generation.workspace_url}"


def _budget_key(facts: Facts) -> str:
    return f"{facts.month} {facts.limit.normalize():f}"
