"""For how long a tick can decide nothing, if the workspace stays as it is."""

from decimal import Decimal

from lakeweir.guard.rule.facts import Facts
from lakeweir.guard.rule.margin import cost_of_stopping
from lakeweir.guard.rule.warnings import BILL_MAY_FAIL_FOR
from lakeweir.guard.simulation.books import PUBLISHED_EVERY
from lakeweir.guard.simulation.timeline import DAY, HOUR, NEVER

_SLACK = 3
"""The hourly cost is multiplied by this, to cover all that grows with it."""


def next_news(now: int) -> int:
    """Return when the bill is next published, or one more of its days is settled."""
    return min(
        (now // PUBLISHED_EVERY + 1) * PUBLISHED_EVERY, ((now - HOUR) // DAY + 1) * DAY + HOUR
    )


def next_limit(facts: Facts, spend: Decimal) -> int:
    """Return the soonest that spend could reach an alert or the kill, or a failure be reported."""
    usage, switch, now = facts.usage, facts.switch, int(facts.now.timestamp())
    if usage.failing_since or switch.trouble or (switch.originals and not switch.latch):
        return now
    gap = min([each - spend for each in facts.thresholds if each > spend], default=facts.limit)
    if not switch.latch:
        committed = spend + facts.fixed_to_come()
        gap = min(gap, facts.kill_point - committed)
        if committed > facts.limit / 2 or usage.running:
            gap = min(gap, facts.limit - committed - cost_of_stopping(facts))
    fixed = facts.rates.fixed_per_day + facts.rates.nat_per_day * facts.has_nat
    beyond = sum(each.beyond for each in usage.corrections.values() if each.beyond > 0)
    burn = facts.burn_of(usage.running) + (fixed + beyond) / 24
    soonest = now + int(gap / (burn * _SLACK) * HOUR) if burn else NEVER
    if (since := facts.bill.failing_since) and (told := since + BILL_MAY_FAIL_FOR) > facts.now:
        return min(soonest, int(told.timestamp()))
    return soonest
