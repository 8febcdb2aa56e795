"""Seeded random months for the guard, and how one is judged."""

import random
from calendar import monthrange
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import pairwise
from typing import Any

from lakeweir.guard.simulation.price_list import REGIONS
from lakeweir.guard.simulation.run import Story, simulate, simulate_bill_only
from lakeweir.guard.simulation.scenario import SIZES, Scenario
from lakeweir.project.settings.budget import Budget, DeclaredBudget

BUDGET = Budget.of(DeclaredBudget(monthly=Decimal(200)))
_NO_LIMIT = Budget.of(DeclaredBudget(monthly=Decimal(10**9)))
_DAYS_TO_SETTLE = 4

Fields = dict[str, Any]


def random_month(seed: int, *, has_runaway: bool | None = None) -> Fields:
    """A calendar month, and the days after it in which its bill settles. A runaway comes last."""
    draw = random.Random(seed)
    between, month = draw.uniform, draw.randint(1, 12)
    days = monthrange(2026, month)[1]
    deliveries, workloads = _pipeline(draw)
    workloads += _people(draw, days)
    start = between(1, days + 1)
    if has_runaway or (has_runaway is None and draw.random() < 0.5):
        lasting = {"from_day": start, "days": draw.choice((0.2, 0.5, 1, 3, 40))}
        workloads.append({"hours_per_day": 24, **lasting, **_runaway(draw)})
    outages = []
    for service, longest in (("cost_api", 10), ("mail", 3), ("price_api", 3)):
        if draw.random() < 0.3:
            length = between(0.1, longest)
            outages.append(
                {"of": service, "from_day": between(1.01, days - length), "days": length}
            )
    if draw.random() < 0.3:  # Half of the time, just as the runaway starts.
        outages.append(
            {"of": "guard", "from_day": draw.choice((start, between(1, days))), "days": 1}
        )
    is_trial = draw.random() < 0.25
    return {
        "start": datetime(2026, month, 1, tzinfo=UTC),
        "days": days + _DAYS_TO_SETTLE,
        "seed": seed,
        "region": draw.choice(list(REGIONS)),
        "bill_currency": draw.choice(("USD", "USD", "USD", "EUR", "JPY")),
        "bill_lag_hours": between(8, 72),
        "rerated_percent": between(0, 5),
        "rates_low_percent": between(-3, 3),
        "fixed_per_day": f"{between(0.05, 0.5):.2f}",
        "nat_per_day": draw.choice(("0", "0", "1.17")),
        "trial_days": draw.randint(2, 14) if is_trial else None,
        "upgraded_on_day": between(1, 14) if is_trial and draw.random() < 0.3 else None,
        "teardown": draw.random() < 0.5,
        "deliveries": deliveries,
        "workloads": workloads,
        "outages": outages,
    }


def _pipeline(draw: random.Random) -> tuple[Fields | None, list[Fields]]:
    """Started by the launcher, or on a schedule of its own."""
    if draw.random() < 0.5:
        return _deliveries(draw), []
    batches = {"hours_per_day": draw.uniform(0.1, 1.1), "times_per_day": draw.randint(1, 6)}
    return None, [{"kind": "job", **batches}, {"kind": "warehouse", **batches}]


def _deliveries(draw: random.Random) -> Fields:
    return {"run_minutes": draw.uniform(5, 20), "minutes_per_day": draw.uniform(0, 15)}


def _people(draw: random.Random, days: int) -> Iterator[Fields]:
    between = draw.uniform
    dashboard = {
        "size": draw.choice(SIZES[:3]),
        "hours_per_day": between(0.05, 0.5),
        "times_per_day": draw.randint(1, 24),
        "idle_minutes": draw.choice((1, 5, 10)),
        "admin": draw.random() < 0.5,
    }
    notebook = {
        "hours_per_day": between(0.2, 1.5),
        "times_per_day": draw.randint(1, 3),
        "dbus_per_hour": between(2, 6),
        "sql_percent": between(20, 100),
    }
    for chance, kind, habit in (
        (0.35, "warehouse", dashboard),
        (0.2, "notebook", notebook),
        (0.15, "app", {"hours_per_day": between(1, 10)}),
        (0.15, "serving", {"hours_per_day": between(1, 24)}),
    ):
        if draw.random() < chance:
            yield {"kind": kind, "from_day": between(1, days), **habit}


def _runaway(draw: random.Random) -> Fields:
    kinds: list[Fields] = [
        {"kind": "warehouse", "size": draw.choice(SIZES[:5]), "admin": draw.random() < 0.5},
        {"kind": "job"},
        {"kind": "app", "dbus_per_hour": draw.choice((0.5, 1))},
        {"kind": "serving", "dbus_per_hour": draw.choice((4, 10.48, 78.6))},
    ]
    return draw.choices(kinds, weights=(7, 1, 1, 1))[0]


def _lasting(seed: int, **runaway: object) -> Fields:
    """With a runaway that nobody ends, in a paid workspace."""
    month = random_month(seed, has_runaway=True) | {"trial_days": None, "upgraded_on_day": None}
    *others, drawn = month["workloads"]
    lasting = {"hours_per_day": 24, "from_day": min(drawn["from_day"], 20)}
    outages = [each for each in month["outages"] if each["of"] != "guard"]
    runaway = (runaway or drawn | {"days": None}) | lasting
    return month | {"workloads": [*others, runaway], "outages": outages}


def dearer_month(seed: int) -> Fields:
    """True prices are 30% above the guard's. Only the pipeline runs until a week has settled."""
    month = random_month(seed) | {"trial_days": None, "upgraded_on_day": None}
    workloads, outages = (
        [
            each | {"from_day": max(each["from_day"], 11)} if "from_day" in each else each
            for each in all_
        ]
        for all_ in (month["workloads"], month["outages"])
    )
    return month | {
        "rates_low_percent": 100 - 100 / 1.3,
        "workloads": workloads,
        "outages": outages,
    }


def month_of_deliveries(seed: int) -> Fields:
    deliveries = _deliveries(random.Random(seed))
    nothing_else: Fields = {"workloads": [], "outages": [], "teardown": False}
    return random_month(seed) | nothing_else | {"deliveries": deliveries}


def _without_the_api(seed: int) -> Fields:
    month = _lasting(seed)
    outage = {
        "of": "workspace_api",
        "from_day": month["workloads"][-1]["from_day"] + 0.01,
        "days": 1,
    }
    return month | {"outages": [outage]}


def _unstoppable(**runaway: object) -> Callable[[int], Fields]:
    return lambda seed: _lasting(seed, **runaway) | {"outages": []}


BEYOND_REACH: dict[str, Callable[[int], Fields]] = {
    "an admin's notebook runs all day": _unstoppable(kind="notebook", admin=True),
    "the same, in plain Python": _unstoppable(kind="notebook", admin=True, sql_percent=0),
    "an admin keeps restarting an app": _unstoppable(kind="app", admin=True),
    "the workspace API is down for a day": _without_the_api,
}


@dataclass(frozen=True)
class Judged:
    seed: int
    spend: Decimal
    """Of the costlier of its two months."""
    was_killed: bool
    killed_needlessly: bool
    alerts_due: int
    alerts_lost: int
    longest_between_loads: timedelta | None
    paged_after: timedelta | None
    """From the start of the last workload to the first page."""
    spend_when_paged: Decimal | None
    bill_only: Decimal | None


def result_of(month: Fields, *, with_bill_only: bool = False) -> Judged:
    scenario = Scenario.model_validate(month)
    story = simulate(scenario, BUDGET)
    killed = [f"{event.at:%Y-%m}" for event in story.events if event.kind == "kill"]
    unguarded = _unguarded(scenario, killed, story) if killed else {}
    first, name = f"{scenario.start:%Y-%m}", f"{scenario.start:%B}"
    due = {threshold for threshold in BUDGET.alerts if threshold < story.months[first]}
    mailed = {e.threshold for e in story.events if e.key in story.mailed and name in e.reason}
    loads = [scenario.start, *story.loads, scenario.start + timedelta(days=scenario.days)]
    page = next((e.key for e in story.events if e.kind == "page" and e.key in story.mailed), "")
    paged = story.mailed.get(page)
    began = scenario.workloads[-1].from_day - 1 if scenario.workloads else 0
    return Judged(
        seed=scenario.seed,
        spend=_worst(story),
        was_killed=bool(killed),
        killed_needlessly=any(unguarded[each] < BUDGET.kill_at * 9 / 10 for each in killed),
        alerts_due=len(due),
        alerts_lost=len(due - mailed),
        longest_between_loads=max(b - a for a, b in pairwise(loads)) if story.loads else None,
        paged_after=paged and paged - scenario.start - timedelta(days=began),
        spend_when_paged=story.spent_by.get(page),
        bill_only=_worst(simulate_bill_only(scenario, BUDGET)) if with_bill_only else None,
    )


def _unguarded(scenario: Scenario, killed: list[str], story: Story) -> dict[str, Decimal]:
    """Each month to its end, with the trial's teardown and no budget."""
    if all(story.months[each] >= BUDGET.kill_at * 9 / 10 for each in killed):
        return story.months  # It would have been more still.
    if killed != [f"{scenario.start:%Y-%m}"]:
        scenario = scenario.model_copy(update={"days": 62})
    return simulate_bill_only(scenario, _NO_LIMIT).months


def _worst(story: Story) -> Decimal:
    return max(story.months.values())
