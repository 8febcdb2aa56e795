"""Prints a simulation's timeline and chart, beside those of a guard that reads only the bill."""

from decimal import Decimal

import typer

from lakeweir.cli.output import figure, note, print_json, print_table, say
from lakeweir.cli.session import Session
from lakeweir.guard.rule import Action
from lakeweir.guard.simulation import (
    Sample,
    Story,
    built_in,
    load_scenario,
    simulate,
    simulate_bill_only,
)
from lakeweir.project.settings.budget import Budget, DeclaredBudget

_WIDTH, _HEIGHT = 72, 14
# Later ones are drawn over earlier ones.
_LINES = (("billed", "b", "cyan"), ("estimated", "e", "yellow"), ("true", "#", "green"))
_BILL_ONLY = ("x", "red")


def list_scenarios(session: Session) -> None:
    about = {name: load_scenario(str(file)).about for name, file in built_in().items()}
    if session.as_json:
        print_json({"scenarios": about})
    else:
        print_table(["Scenario", ""], about.items())


def show(session: Session, name: str) -> None:
    scenario, budget = load_scenario(name), _budget(session)
    ours, theirs = simulate(scenario, budget), simulate_bill_only(scenario, budget)
    if session.as_json:
        print_json(_document(ours) | {"bill_only": _document(theirs), "currency": budget.currency})
        return
    say(f"Simulated. {scenario.about}".strip(), bold=True)
    say()
    print_table(
        ["When (UTC)", ""], ((f"{e.at:%m-%d %H:%M}", _headline(e, ours)) for e in ours.events)
    )
    if not ours.events:
        say("The guard had nothing to do.")
    say()
    _print_chart(ours.samples, theirs.samples, budget)
    say()
    months = (
        (month, figure(spend), _killed(ours, month), figure(blind), _killed(theirs, month))
        for (month, spend), blind in zip(ours.months.items(), theirs.months.values(), strict=True)
    )
    print_table([f"True spend, {budget.currency}", "This guard", "", "Bill only", ""], months)


def _budget(session: Session) -> Budget:
    if not session.is_local:
        session.settings.environment(session.env)
    if budget := session.settings.budget_of(session.env) if session.is_in_project else None:
        return budget
    note("No budget is set, so this uses USD 200 a month.")
    return Budget.of(DeclaredBudget(monthly=Decimal(200)))


def _document(story: Story) -> dict[str, object]:
    return {
        "events": [
            event.model_dump(exclude={"key"}) | {"mailed_at": story.mailed.get(event.key)}
            for event in story.events
        ],
        "months": [{"month": month, "spend": spend} for month, spend in story.months.items()],
        "loads": story.loads,
        "samples": story.samples,
    }


def _headline(event: Action, story: Story) -> str:
    mailed = story.mailed.get(event.key, event.at)
    return event.headline + f" (mailed {mailed:%m-%d %H:%M})" * (mailed != event.at)


def _killed(story: Story, month: str) -> str:
    kills = (e.at for e in story.events if e.kind == "kill" and f"{e.at:%Y-%m}" == month)
    return ", ".join(f"killed {at:%m-%d %H:%M}" for at in kills)


def _print_chart(ours: list[Sample], theirs: list[Sample], budget: Budget) -> None:
    """Chart spend up to a quarter above the budget. Anything higher is drawn along the top."""
    step = budget.monthly * 5 / 4 / (_HEIGHT + 1)
    rows = [[" "] * _WIDTH for _ in range(_HEIGHT + 2)]
    rows[round(budget.monthly / step)] = ["-"] * _WIDTH

    def draw(samples: list[Sample], line: str, mark: str, colour: str) -> None:
        for column in range(_WIDTH):
            sample = samples[column * (len(samples) - 1) // (_WIDTH - 1)]
            row = min(round(getattr(sample, line) / step), len(rows) - 1)
            rows[row][column] = typer.style(mark, fg=colour)

    draw(theirs, "true", *_BILL_ONLY)
    for line in _LINES:
        draw(ours, *line)
    for number, row in reversed(list(enumerate(rows))):
        label = f"{number * step:,.0f}" if number % 3 == 0 else ""
        typer.echo(f"{label:>7} |{''.join(row)}".rstrip())
    say(f"{'':9}{ours[0].at:%m-%d}{f'{ours[-1].at:%m-%d}':>{_WIDTH - 5}}")
    say(f"{'':9}# true   e estimated   b billed   - budget   x true, under a bill-only guard")
