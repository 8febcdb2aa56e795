"""Warnings and pages for when the guard cannot read something, or cannot stop something."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

from lakeweir.core.records import digest
from lakeweir.guard.enforcement.kill_switch import STOPPING_MAY_TAKE
from lakeweir.guard.enforcement.state import Latch
from lakeweir.guard.estimate.calibration import may_be_a_price
from lakeweir.guard.estimate.usage import FIXED, Draw
from lakeweir.guard.months import month_of, when
from lakeweir.guard.ports import Kind, Meter
from lakeweir.guard.rule.actions import Action
from lakeweir.guard.rule.facts import Facts

BILL_MAY_FAIL_FOR = timedelta(hours=6)
_WORKSPACE_MAY_FAIL_FOR = timedelta(minutes=30)
_BURNING_MAY_GO_UNSEEN_FOR = timedelta(minutes=10)


class _Outage(NamedTuple):
    key: str
    """The prefix of the keys of this outage's warnings."""
    reason: str


_BILL = _Outage("bill since", "the bill cannot be read")
_WORKSPACE = _Outage("usage since", "the workspace cannot be read")
_PRICES = _Outage("prices of", "Azure's prices cannot be read")
_SKU = _Outage("SKU since", "whether the workspace is a trial is unknown")


def under_latch(facts: Facts, latch: Latch) -> Iterator[Action]:
    taken = facts.switch.outbox.taken
    if month_of(latch.at) < facts.month and (key := f"held into {facts.month}") not in taken:
        reason = f"the kill switch still holds, and {facts.month:%B} has a new budget"
        detail = f"It fired at {when(latch.at)}: {latch.reason}."
        detail += " Nothing loads until `weir guard resume` lifts it."
        yield facts.warning("kill-switch-fired", key, reason, detail)
    yield from _burning(facts, latch)
    for each in facts.switch.gone:
        if (key := f"{each.compute.key} deleted under {latch.at}") not in taken:
            why = (
                "was restarted under the kill switch"
                if each.kind == Kind.WAREHOUSE or each.compute.key in latch.stopped
                else "has no stop"
            )
            detail = "Its definition is saved, and `weir guard resume` makes it again."
            reason = f"{each.compute} {why}, and is deleted"
            yield facts.warning("kill-switch-fired", key, reason, detail)


def _burning(facts: Facts, latch: Latch) -> Iterator[Action]:
    if burning := latch.unstoppable:
        if key := _key_of_news(facts, "burning", [each.rpartition(" (")[0] for each in burning]):
            detail = "The kill switch holds, and this costs money until a person stops it."
            yield facts.action("page", key, f"the guard cannot stop {', '.join(burning)}", detail)
        return
    cost = _a_day_under(facts, latch)
    if cost > facts.budget.monthly / 200 and not _told_today(facts, "burning"):
        reason = f"compute goes on costing {facts.budget.money(cost / 24)} an hour"
        detail = "The guard finds nothing to stop. `weir guard status` shows the meter."
        yield facts.action("page", f"{_today(facts, 'burning')} bill", reason, detail)


def _key_of_news(facts: Facts, topic: str, subjects: Iterable[str]) -> str | None:
    """Return an alert key if any subject has not been reported today, and otherwise None."""
    news = {digest([each]) for each in subjects} - _told_today(facts, topic)
    return " ".join((_today(facts, topic), *sorted(news))) if news else None


def _told_today(facts: Facts, topic: str) -> set[str]:
    today, taken = _today(facts, topic), facts.switch.outbox.taken
    return {s for key in taken if key.startswith(today) for s in key.removeprefix(today).split()}


def _today(facts: Facts, topic: str) -> str:
    """Return the prefix of today's alert keys for a topic. Each kill has its own."""
    latch = facts.switch.latch
    return f"{topic} on {facts.now.date()} under {latch.at if latch else 'no latch'}:"


def unseen_under(facts: Facts, latch: Latch) -> list[Draw]:
    """Return the compute that only the bill shows, and that the kill may not have stopped."""
    since = _billed_under(facts, latch)
    return [
        draw
        for draw in facts.unexplained
        if not may_be_a_price(facts.bill, facts.usage, draw.meter, facts.negligible)
        and (not since or any(day.get(draw.meter, 0) >= facts.negligible for day in since))
    ]


def _a_day_under(facts: Facts, latch: Latch) -> Decimal:
    """Return the second highest daily compute cost of the last 3 days billed since the kill."""
    days = _billed_under(facts, latch)
    costs = (sum(cost for meter, cost in day.items() if meter not in FIXED) for day in days)
    return Decimal(sorted([0, 0, *costs])[-2])


def _billed_under(facts: Facts, latch: Latch) -> list[dict[Meter, Decimal]]:
    bill, first = facts.bill.days, (latch.at + timedelta(hours=1)).date()
    return [bill[day] for day in sorted(bill)[-3:] if day > first]


def of_failures(facts: Facts) -> Iterator[Action]:
    bill, usage, now = facts.bill, facts.usage, facts.now
    if (since := bill.failing_since) and now - since >= BILL_MAY_FAIL_FOR:
        detail = f"{bill.failure} Since {when(since)} the guard goes by its estimate."
        key = " in ".join(filter(None, (f"{_BILL.key} {since}", bill.other_currency)))
        yield facts.warning("guard-silent", key, _BILL.reason, detail)
    if since := usage.failing_since:
        yield from _of_unreadable_workspace(facts, since)
    if facts.prices.failure and facts.prices.read_at is None:
        detail = f"{facts.prices.failure} The guard goes by the dearest region's."
        key = f"{_PRICES.key} {facts.month}"
        yield facts.warning("guard-silent", key, _PRICES.reason, detail)
    if (since := usage.sku_failing_since) and now - since >= _WORKSPACE_MAY_FAIL_FOR:
        detail = f"{usage.sku_failure} Within six hours, its DBUs are counted as paid for."
        yield facts.warning("guard-silent", f"{_SKU.key} {since}", _SKU.reason, detail)


def of_recoveries(facts: Facts) -> Iterator[Action]:
    taken = facts.switch.outbox.taken
    for outage, goes_on in (
        (_BILL, facts.bill.failing_since),
        (_WORKSPACE, facts.usage.failing_since),
        (_PRICES, facts.prices.read_at is None),
        (_SKU, facts.usage.sku_failing_since),
    ):
        if not goes_on and (told := _unresolved(taken, outage)):
            key = f"end of {told[-1]}"
            detail = f"It is no longer open. It was reported at {when(taken[told[0]])}."
            yield facts.action("resolved", key, outage.reason, detail, resolves=tuple(told))


def _unresolved(taken: Mapping[str, datetime], outage: _Outage) -> list[str]:
    """Return the keys of an outage's warnings since it last ended. `taken` is in time order."""
    told = [key for key in taken if key.startswith(outage.key)]
    ended = [n for n, key in enumerate(told, 1) if f"end of {key}" in taken]
    return told[max(ended, default=0) :]


def _of_unreadable_workspace(facts: Facts, since: datetime) -> Iterator[Action]:
    usage, key = facts.usage, f"{_WORKSPACE.key} {since}"
    if usage.read_at == facts.now:
        reason, detail = f"part of {_WORKSPACE.reason}", "That part counts once it is billed."
    else:
        reason, detail = _WORKSPACE.reason, "The guard sees only the bill, days late."
    warning = facts.warning("guard-silent", key, reason, f"{usage.failure} {detail}")
    is_urgent = usage.running and usage.read_at < facts.now
    if facts.now - since >= (_BURNING_MAY_GO_UNSEEN_FOR if is_urgent else _WORKSPACE_MAY_FAIL_FOR):
        cost = facts.budget.money(facts.burn_of(usage.running))
        urgent = {"kind": "page", "reason": f"{reason}, and what was running costs {cost} an hour"}
        yield warning.changed(**urgent) if is_urgent else warning


def of_trouble(facts: Facts) -> Iterator[Action]:
    switch, now = facts.switch, facts.now
    if (since := switch.trouble_since) and now - since >= STOPPING_MAY_TAKE:
        reason = f"not everything could be {'stopped' if switch.latch else 'restored'}"
        detail = "\n".join(("The guard tries again on every tick.", *switch.trouble))
        subjects = [each.partition(":")[0] for each in switch.trouble]
        if key := _key_of_news(facts, "trouble", subjects):
            warning = facts.warning("kill-switch-fired", key, reason, detail)
            yield warning.changed(kind="page") if switch.latch else warning
