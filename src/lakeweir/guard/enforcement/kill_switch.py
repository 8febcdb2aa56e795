"""The kill switch: it stops a workspace's compute, keeps it stopped, and later restores it."""

import json
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any, cast

from lakeweir.core.errors import ServiceError
from lakeweir.core.ports import RefusedError
from lakeweir.guard.enforcement.second_line import Firing
from lakeweir.guard.enforcement.state import NOT_DELETED, Deleted, Latch, Original, Switch
from lakeweir.guard.ports import ENDPOINTS, Compute, ComputeApi, Controls, Kind
from lakeweir.guard.rule.actions import Action
from lakeweir.guard.rule.facts import Facts
from lakeweir.outputs.alerts import Outbox

STOPPING_MAY_TAKE = timedelta(minutes=4)

_BLOCKED: Controls = {
    "max_concurrent_runs": 0,
    "permissions": [],
    "min_idle": 0,
    "predictive_optimization": "DISABLE",
}
_KINDS = tuple(kind for kind in Kind if kind != Kind.NOTEBOOK)
_HAVE_A_STOP = (Kind.RUN, Kind.PIPELINE, Kind.WAREHOUSE, Kind.CLUSTER)
_HAVE_NO_CONTROLS = (Kind.RUN, Kind.PIPELINE, Kind.VECTOR_SEARCH)
_RESTARTABLE = (Kind.WAREHOUSE, Kind.CLUSTER, Kind.PIPELINE, Kind.APP, Kind.DATABASE, Kind.SERVING)
_LONGEST_STALL = timedelta(days=1)


def adopt(switch: Switch, firing: Firing) -> Switch:
    """Add the second line's changes to the switch, so that they are restored like the guard's."""
    originals = dict(switch.originals)
    for each in firing.originals:
        earlier = originals.get(key := each.compute.key)
        was = _other_than(_BLOCKED, each.was)
        originals[key] = each.changed(was=_combined(earlier.was if earlier else {}, was))
    deleted = {each.compute.key: each for each in firing.deleted}
    return switch.changed(originals=originals, deleted=deleted | switch.deleted)


class Enforcer:
    """Stops or restores all compute once. Steps are safe to repeat, and go on past a failure."""

    def __init__(
        self, api: ComputeApi, switch: Switch, store: Callable[[Switch], None], now: datetime
    ) -> None:
        self._api, self._switch, self._store, self._now = api, switch, store, now
        self._trouble: dict[str, bool] = {}
        """Each failure's message, and whether it may have left a warehouse unlocked."""
        self.warnings: list[Action] = []

    def hold(
        self,
        latch: Latch,
        cost: Callable[[Compute], str],
        unlisted: Iterable[str] = (),
        woken: Container[str] = (),
    ) -> Switch:
        """Stop all compute, block it from starting, and delete what will not stay stopped.

        `woken` has the keys of what was used under the latch, if only between two ticks.
        """
        with self._noting("The guard may not see everything"):
            self._api.require_full_view()
        found = self._stop(self._survey())  # First what burns money, and then what could.
        running = [compute for compute in found if compute.state == "running"]
        blocked = [self._block(each) for each in found if each.kind not in _HAVE_NO_CONTROLS]
        stubborn = [each for each in running if self._needs_more_than_a_stop(each, latch)]
        stubborn += [each for each in found if each.key in woken and each not in stubborn]
        kept = [each for each in stubborn if not self._delete(each)]
        if running or any(blocked):
            self._stop(self._survey())  # A client may have come back before it was locked out.
            found = self._survey()
        for each in found:
            if each.state == "running" and each not in kept:
                self._note(f"{each} is still running: it costs {cost(each)}.", each)
        off = {c.key for c in found if c.kind in _RESTARTABLE and c.state != "running"}
        is_locked = not any(self._trouble.values())
        unstoppable = (*(f"{each} ({cost(each)})" for each in kept), *unlisted)
        locked_at = latch.locked_at or (self._now if is_locked else None)
        held = latch.changed(
            stopped=latch.stopped | off, locked_at=locked_at, unstoppable=unstoppable
        )
        if held != latch:
            self._save(latch=held)
        return self._finish()

    def restore(self, remade: Callable[[Compute, str], None]) -> Switch:
        """Undo the kill, and call `remade` with the new id of each recreated resource."""
        with self._noting("Nothing was restored"):
            self._api.require_full_view()
            for deleted in self._switch.deleted.values():
                self._make_again(deleted, remade)
            originals = self._switch.originals.values()
            for each in sorted(originals, key=lambda each: each.kind == Kind.JOB):
                if each.compute.key not in self._switch.deleted:
                    self._put_back(each.compute, each.was)
            self._undo_late_changes()
        return self._finish()

    def _needs_more_than_a_stop(self, compute: Compute, latch: Latch) -> bool:
        """Whether to delete compute: it has no stop, was restarted, or is still on after a stop."""
        trouble, since = self._switch.trouble, self._switch.trouble_since or self._now
        was_on = any(each.startswith(f"{compute} is still running") for each in trouble)
        is_stuck = was_on and self._now - since >= STOPPING_MAY_TAKE
        has_none = compute.kind in ENDPOINTS and compute.key not in self._switch.originals
        return has_none or compute.key in latch.stopped or is_stuck

    def _delete(self, compute: Compute) -> bool:
        """Save a warehouse's or endpoint's definition and delete it. Return whether that worked."""
        if compute.kind not in (Kind.WAREHOUSE, *ENDPOINTS):
            return False
        with self._noting(f"{compute} {NOT_DELETED}", compute):
            if (definition := self._api.definition(compute)) is None:
                return False
            entry = {compute.key: Deleted.of(compute, definition=definition)}
            self._save(deleted=self._switch.deleted | entry)
            self._api.delete(compute)
            return True
        return False

    def _make_again(self, deleted: Deleted, remade: Callable[[Compute, str], None]) -> None:
        old = deleted.compute
        with self._noting(f"{old} was not made again"):
            new = Compute(old.kind, self._api.create(old, deleted.definition), old.name)
            remade(old, new.id)
            originals, outbox = dict(self._switch.originals), self._switch.outbox
            if original := originals.pop(old.key, None):
                namesake = originals.get(new.key, original).was
                originals[new.key] = original.changed(
                    id=new.id, was=_combined(namesake, original.was)
                )
            if new.id != old.id:
                reason = f"{old} has been made again, with the id {new.id}"
                detail = f"Point dashboards, other jobs and Power BI at it, in place of {old.id}."
                outbox = self._warn(f"{old.key} is {new.id}", reason, detail)
            left = {key: each for key, each in self._switch.deleted.items() if key != old.key}
            self._save(deleted=left, originals=originals, outbox=outbox)

    def _undo_late_changes(self) -> None:
        """Restore settings that a stalled tick blocked only after the kill had been lifted."""
        for each in self._switch.doubted.values():
            still_open = _other_than(_BLOCKED, self._api.controls(each.compute))
            if not still_open.keys() & each.was.keys():
                self._put_back(each.compute, each.was)
        since = self._switch.doubted_at
        if self._switch.doubted and since and self._now - since > _LONGEST_STALL:
            self._save(doubted={})

    def _survey(self) -> list[Compute]:
        found: list[Compute] = []
        for kind in _KINDS:
            try:
                found += self._api.survey(kind)
            except ServiceError as error:
                self._trouble[f"No {kind} could be listed: {error}"] = True
        return found

    def _stop(self, found: list[Compute]) -> list[Compute]:
        for compute in found:
            if compute.state == "running" and compute.kind in _HAVE_A_STOP:
                with self._noting(f"{compute} was not stopped", compute):
                    self._api.stop(compute)
        return found

    def _block(self, compute: Compute) -> bool:
        """Change compute's settings so that it cannot start. Return whether any had to change."""
        try:
            if not (was := _other_than(_BLOCKED, self._api.controls(compute))):
                return False
            earlier = self._switch.originals.get(compute.key)
            remembered = _combined(earlier.was if earlier else {}, was)
            entry = {compute.key: Original.of(compute, was=remembered)}
            originals, doubted = self._switch.originals | entry, self._switch.doubted
            self._save(originals=originals, doubted=doubted | entry, doubted_at=self._now)
            self._api.change(compute, {name: _BLOCKED.get(name, False) for name in was})
            self._save(doubted=doubted)
            if left := _other_than(_BLOCKED, self._api.controls(compute)):
                raise ServiceError(f"{', '.join(left)} did not change.")
        except ServiceError as error:
            self._note(f"{compute} can still start: {error}", compute)
        return True

    def _put_back(self, compute: Compute, was: Controls) -> None:
        with self._noting(f"{compute} was not restored"):
            now = self._api.controls(compute)
            wanted = _combined(now, was)
            outbox = self._switch.outbox
            try:
                if differing := {name: wanted[name] for name in now if wanted[name] != now[name]}:
                    self._api.change(compute, differing)
            except RefusedError as refusal:  # Such as for a grant to a user who has since left.
                detail = f"{refusal} Before the kill it had: {json.dumps(was)}"
                reason, key = f"restore {compute} by hand", f"{compute.key} refused {self._now}"
                outbox = self._warn(key, reason, detail)
                self._note(f"Restore {compute} by hand. {detail}")
            left = {key: each for key, each in self._switch.originals.items() if key != compute.key}
            self._save(originals=left, outbox=outbox)

    def _warn(self, key: str, reason: str, detail: str) -> Outbox:
        if key not in self._switch.outbox.taken:
            action = Action(kind="warning", key=key, at=self._now, reason=reason, detail=detail)
            self.warnings.append(action)
            return self._switch.outbox.plus([action.alert])
        return self._switch.outbox

    def _finish(self) -> Switch:
        if (trouble := tuple(self._trouble)) != self._switch.trouble:
            since = (self._switch.trouble_since or self._now) if trouble else None
            self._save(trouble=trouble, trouble_since=since)
        return self._switch

    def _save(self, **changes: object) -> None:
        self._store(switch := self._switch.changed(**changes))
        self._switch = switch

    @contextmanager
    def _noting(self, outcome: str, about: Compute | None = None) -> Iterator[None]:
        try:
            yield
        except ServiceError as error:
            self._note(f"{outcome}: {error}", about)

    def _note(self, message: str, about: Compute | None = None) -> None:
        self._trouble[message] = about is not None and about.kind == Kind.WAREHOUSE


def woken_under(facts: Facts, latch: Latch) -> list[str]:
    """Return the keys of the warehouses that were queried after they were locked."""
    since = (latch.locked_at or facts.now) + STOPPING_MAY_TAKE
    return [key for key, at in facts.usage.queried_at.items() if at > since]


def would_delete(api: ComputeApi, facts: Facts) -> list[Compute]:
    """Return what the kill switch would delete now, without changing anything."""
    if (latch := facts.switch.latch) is None:
        return []
    enforcer = Enforcer(cast(ComputeApi, _ReadOnly(api)), facts.switch, lambda _: None, facts.now)
    deleted = enforcer.hold(latch, str, woken=woken_under(facts, latch)).deleted
    return [each.compute for key, each in deleted.items() if key not in facts.switch.deleted]


class _ReadOnly:
    def __init__(self, api: ComputeApi) -> None:
        self._api = api

    def __getattr__(self, name: str) -> Any:
        is_reading = name in ("require_full_view", "survey", "controls", "definition")
        return getattr(self._api, name) if is_reading else lambda *_: None


def _other_than(wanted: Controls, controls: Controls) -> Controls:
    """Return the settings that differ from `wanted`, and every on/off setting that is on."""
    return {
        name: value
        for name, value in controls.items()
        if value is True or value != wanted.get(name, value)
    }


def _combined(older: Controls, newer: Controls) -> Controls:
    """Merge two sets of settings. Newer values win, but lists of grants are joined."""

    def both(old: Any, new: Any) -> Any:
        is_grants = isinstance(old, list) and isinstance(new, list)
        return [*old, *(grant for grant in new if grant not in old)] if is_grants else new

    return older | {name: both(older.get(name), value) for name, value in newer.items()}
