"""The heartbeat that each tick of the guard writes. The second line fires when it stops."""

from datetime import datetime, timedelta
from decimal import Decimal

from lakeweir.core.records import Record
from lakeweir.guard.estimate.hourly_cost import run_draws
from lakeweir.guard.estimate.usage import DBUS
from lakeweir.guard.rule.decide import room_for_the_unseen
from lakeweir.guard.rule.facts import Facts

HEARTBEAT = "guard/heartbeat.json"
SILENT_AFTER = timedelta(minutes=11)
"""How old the heartbeat may get before the second line fires: two missed ticks."""
LOOKS_EVERY = timedelta(minutes=3)

_ONE_MISSED_TICK = timedelta(minutes=7)
_TO_STOP_FOR_GOOD = Decimal("0.1")
"""Hours for two runs of the second line: one stops a warehouse, and one finds it restarted."""
_LONGEST_GRACE = Decimal(7 * 24)


class Heartbeat(Record):
    at: datetime
    """The time of the last tick that could read the workspace."""
    silent_at: datetime
    """When the second line starts to fire. That is sooner if `safe_until` is near."""
    safe_until: datetime
    """Until this time, spend stays below the kill point even if `spared` and a job all run."""
    spared: tuple[str, ...] = ()
    """Keys of compute that the second line does not delete before `safe_until`, but may stop."""
    stopped: tuple[str, ...] = ()
    """Keys of what the kill switch has stopped. If one of these runs, it has been restarted."""


def heartbeat_of(facts: Facts, committed: Decimal) -> Heartbeat:
    now, usage = facts.now, facts.usage
    draws = [*run_draws("", 0, facts.rates), *(d for each in usage.known.values() for d in each)]
    if latch := facts.switch.latch:
        return _beat(now, now).changed(stopped=tuple(sorted(latch.stopped)))
    burn = facts.burn_of(draws)
    left = facts.kill_point - committed - room_for_the_unseen(facts) - burn * _TO_STOP_FOR_GOOD
    if left <= 0:
        return _beat(now, now)
    is_free = usage.free_until and all(draw.meter in DBUS for draw in draws)
    paid_from = max(now, usage.free_until or now) if is_free else now
    hours = min(left / burn, _LONGEST_GRACE) if burn else _LONGEST_GRACE
    safe_until = paid_from + timedelta(seconds=int(hours * 3600))
    return _beat(now, safe_until, tuple(usage.known))


def _beat(now: datetime, safe_until: datetime, spared: tuple[str, ...] = ()) -> Heartbeat:
    silent_at = min(now + SILENT_AFTER, max(now + _ONE_MISSED_TICK, safe_until))
    return Heartbeat(at=now, silent_at=silent_at, safe_until=safe_until, spared=spared)
