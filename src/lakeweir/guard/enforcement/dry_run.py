"""What the kill switch would delete now, for a dry run."""

from typing import Any, cast

from lakeweir.guard.enforcement.kill_switch import Enforcer
from lakeweir.guard.ports import Compute, ComputeApi
from lakeweir.guard.rule.facts import Facts
from lakeweir.guard.watch import woken_under


def would_delete(compute_api: ComputeApi, facts: Facts) -> list[Compute]:
    """Return what the kill switch would delete now, without changing anything."""
    if (latch := facts.switch.latch) is None:
        return []
    enforcer = Enforcer(
        cast(ComputeApi, _ReadOnly(compute_api)), facts.switch, lambda _: None, facts.now
    )
    deleted = enforcer.hold(latch, str, woken=woken_under(facts, latch)).deleted
    return [each.compute for key, each in deleted.items() if key not in facts.switch.deleted]


class _ReadOnly:
    def __init__(self, compute_api: ComputeApi) -> None:
        self._compute_api = compute_api

    def __getattr__(self, name: str) -> Any:
        is_reading = name in ("require_full_view", "survey", "controls", "definition")
        return getattr(self._compute_api, name) if is_reading else lambda *_: None
