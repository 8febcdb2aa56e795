"""Prints the guard's figures, and what it did."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from decimal import Decimal

from lakeweir.cli.output import count, figure, print_json, print_table, say
from lakeweir.cli.render.guard_prices import price_warnings, prices_document, print_prices
from lakeweir.cli.session import CloudSession
from lakeweir.guard.enforcement import Teardowns, read_teardowns, would_delete
from lakeweir.guard.estimate import USAGE, Metered, read_metered
from lakeweir.guard.generation import NO_JOB_YET
from lakeweir.guard.months import when
from lakeweir.guard.ports import Compute
from lakeweir.guard.rule import Facts, Outlook, outlook_of
from lakeweir.guard.storage import InLake
from lakeweir.guard.watch import Outcome, report
from lakeweir.outputs.alerts import LOG, Outbox, Post, Route
from lakeweir.project.settings.environments import Environment

_STALE_AFTER = timedelta(minutes=15)
_DRIVERS_SHOWN = 8


def show(session: CloudSession) -> None:
    environment = session.environment
    memory = InLake(environment.lake)
    facts = Facts.read(memory, environment.require_policy(), environment.clock())
    teardowns, metered = read_teardowns(memory), read_metered(environment.lake, facts.now)
    has_ticked = environment.lake.stat(USAGE) is not None
    warnings = [*_warnings(facts, teardowns)] if has_ticked else ["The guard has never ticked."]
    warnings += _unsent(environment.settings, (facts.switch.outbox, teardowns.outbox), facts.now)
    if session.as_json:
        more = {"teardown": teardowns.order, "metered": metered, "doubts": warnings}
        print_json(_document(facts) | more)
        return
    outlook = outlook_of(facts)
    _print_figures(facts, outlook)
    _print_drivers(outlook, metered)
    print_prices(facts)
    say()
    _print_switch(session, facts)
    if order := teardowns.order:
        say(f"The workspace is being deleted, since {when(order.at)}: {order.reason}.", "red")
    elif facts.generation is None:
        say("There is no workspace.")
    elif not facts.generation.has_job:
        say(session.advice(NO_JOB_YET), "yellow")
    for warning in warnings:
        say(session.advice(warning), "yellow")


def _unsent(settings: Environment, outboxes: Sequence[Outbox], now: datetime) -> Iterator[str]:
    routes = [Route(name, None, each.topics) for name, each in settings.all_channels.items()]
    post = Post(routes or [Route(LOG, None)], lambda: now)
    if unsent := sum(bool(post.lacking(box, each)) for box in outboxes for each in box.unsent):
        yield f"Not sent yet: {count(unsent, 'message')}."
    yield from _failing_channels(
        {n: why for box in outboxes for n, why in box.trouble(now).items()}
    )
    if not routes:
        yield "There is no `mail` in weir.yml, so alerts come only through Azure Monitor."


def _failing_channels(trouble: dict[str, str]) -> list[str]:
    return [f"Alerts cannot be sent to {name}. {why}" for name, why in trouble.items()]


def print_turn(session: CloudSession, turn: Outcome) -> None:
    facts, dry_run = turn.facts, session.dry_run
    warnings = [*_warnings(facts, Teardowns()), *_failing_channels(turn.unsent_because)]
    would_go = _would_delete(session, facts) if dry_run else []
    if session.as_json:
        done = {"done": not dry_run, "actions": turn.actions, "doubts": warnings}
        print_json(done | {"would_delete": _named(would_go)} | _document(facts))
        return
    for action in turn.actions:
        say(f"{'Not done: ' * dry_run}{action.headline}.", bold=True)
    if not turn.actions:
        say("Nothing new was decided.")
    if not dry_run:
        _print_switch(session, facts)
    elif facts.switch.latch:
        running = ", ".join(dict.fromkeys(draw.name for draw in facts.usage.running)) or "nothing"
        say(f"It would lock every job and warehouse. Running at the last tick: {running}.")
        if would_go:
            say(f"It would delete {', '.join(map(str, would_go))}, until the resume.")
    else:
        for deleted in facts.switch.deleted.values():
            say(f"It would make {deleted.compute} again.")
        for each in facts.switch.originals.values():
            say(f"It would restore {each.kind} {each.name}: {', '.join(each.was)}.")
    for warning in warnings:
        say(session.advice(warning), "yellow")


def _would_delete(session: CloudSession, facts: Facts) -> list[Compute]:
    with session.guarding.guard(is_dry_run=True) as guard:
        generation = facts.generation
        return would_delete(guard.compute_api_of(generation), facts) if generation else []


def _named(things: Iterable[Compute]) -> list[dict[str, str]]:
    return [{"kind": each.kind, "id": each.id, "name": each.name} for each in things]


def _document(facts: Facts) -> dict[str, object]:
    latch, outlook = facts.switch.latch, outlook_of(facts)
    expected = outlook.kill_expected_at
    return outlook.model_dump() | {
        "hours_to_kill": expected and round((expected - facts.now) / timedelta(hours=1), 1),
        "prices": prices_document(facts),
        "bill_read_at": facts.bill.read_at,
        "resource_groups": sorted(facts.bill.groups),
        "usage_read_at": facts.usage.read_at,
        "trial_ends_at": facts.usage.free_until,
        "teardown_at": facts.teardown_at,
        "allowance": facts.allowance,
        "latch": latch and latch.model_dump(include={"at", "reason", "unstoppable"}),
        "changed_by_kill": list(facts.switch.originals.values()),
        "deleted_by_kill": _named(each.compute for each in facts.switch.gone),
        "trouble": facts.switch.trouble,
    }


def _print_figures(facts: Facts, outlook: Outlook) -> None:
    money, read_at = facts.budget.money, facts.bill.read_at
    raised = f", raised until {facts.allowance.until}" if facts.allowance else ""
    say(
        f"{facts.month:%B %Y}: {money(outlook.spend)} of {money(outlook.budget)}{raised}", bold=True
    )
    kill = f"kill point {outlook.kill_at:,.2f}"
    if expected := outlook.kill_expected_at:
        kill += f", reached in {_span(expected - facts.now)}"
    burn = "an hour, by what is running"
    if soonest := outlook.kill_at_this_burn:
        burn += f"; left on, it is killed in {_span(soonest - facts.now)}"
    lines: list[tuple[str, Decimal | None, str]] = [
        ("Billed", outlook.billed, f"as read at {when(read_at)}" if read_at else "not known"),
        ("Estimated", outlook.estimated, f"{outlook.at_list_price:,} at list price"),
        ("Committed", outlook.committed, "with the fixed costs still to come"),
        ("Burn", outlook.burn_per_hour, burn),
        ("Forecast", outlook.forecast, f"at the last three days' pace; {kill}"),
    ]
    if trial_end := facts.usage.free_until:
        ends = f"a month at this pace; it ends at {when(trial_end)}"
        lines.append(("After the trial", outlook.month_after_trial, ends))
    print_table(["", "", ""], ((name, figure(amount), remark) for name, amount, remark in lines))
    if facts.bill.groups:
        say(f"The bill is that of {', '.join(sorted(facts.bill.groups))}.")
    if facts.generation and facts.teardown_at:
        say(f"The workspace will be deleted at {when(facts.teardown_at)}.", "yellow")


def _print_drivers(outlook: Outlook, metered: Metered | None) -> None:
    if outlook.meters:
        say()
        rows = (
            (m.meter, *map(figure, (m.billed, m.estimated, m.at_list_price)))
            for m in outlook.meters
        )
        print_table(["Meter", "Billed", "Estimated", "At list price"], rows)
    if drivers := outlook.drivers[:_DRIVERS_SHOWN]:
        say()
        shown = ((each.name, each.meter, figure(each.at_list_price)) for each in drivers)
        print_table(["Driven by", "Meter", "At list price"], shown)
    if metered and metered.lines:
        say()
        lines = (
            (m.sku, m.product, m.job_id, m.warehouse_id, figure(m.dbus), figure(m.at_list_price))
            for m in metered.lines[:_DRIVERS_SHOWN]
        )
        title = f"Metered by Databricks, {when(metered.read_at)}"
        print_table([title, "Product", "Job", "Warehouse", "DBUs", "USD at list"], lines)
    elif metered and metered.failure:
        say(f"\nThe job could not read system.billing: {metered.failure}")


def _print_switch(session: CloudSession, facts: Facts) -> None:
    if latch := facts.switch.latch:
        say(f"The kill switch has held since {when(latch.at)}: {latch.reason}.", "red", bold=True)
        say(session.advice(report(facts.switch)))
    else:
        say("The kill switch is off.", "green")
        if deleted := ", ".join(str(each.compute) for each in facts.switch.deleted.values()):
            say(f"Not made again yet: {deleted}.", "yellow")
        for trouble in facts.switch.trouble:
            say(trouble, "yellow")


def _warnings(facts: Facts, teardowns: Teardowns) -> Iterator[str]:
    bill, usage = facts.bill, facts.usage
    if facts.now - usage.ticked_at > _STALE_AFTER:
        yield f"The guard has not ticked since {when(usage.ticked_at)}. Check the Function app."
    if bill.failing_since:
        yield f"The bill has been unreadable since {when(bill.failing_since)}. {bill.failure}"
    if usage.failing_since:
        yield f"Usage has been unreadable since {when(usage.failing_since)}. {usage.failure}"
    yield from price_warnings(facts)
    if usage.sku_failure and facts.generation:
        yield f"Whether the workspace is a trial is unknown. {usage.sku_failure}"
    if teardowns.failure:
        yield f"The teardown cannot go on. {teardowns.failure}"


def _span(time: timedelta) -> str:
    hours = max(time / timedelta(hours=1), 0)
    return f"{hours / 24:.1f} days" if hours >= 48 else f"{hours:.1f} hours"
