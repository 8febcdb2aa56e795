"""Each kind of simulated compute, with a user who wants it on a schedule."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import ClassVar

from lakeweir.guard.ports import Activity, Compute, Controls, Kind, Meter, State
from lakeweir.guard.simulation.scenario import SIZES, Workload
from lakeweir.guard.simulation.timeline import DAY, HOUR, MINUTE, NEVER, Timeline, moment

_DBUS = dict(zip(SIZES, (4, 6, 12, 24, 40, 80, 144, 272, 528, 1042), strict=True))
_TRIES_AGAIN_AFTER = MINUTE
_NOTICED_AFTER = HOUR
_USUAL_IDLE_MINUTES = 10
_A_NOTEBOOKS_CYCLE = 30 * MINUTE

listed = lru_cache(Compute)
"""A cached `Compute`, since most ticks see the same things."""


class Scheduled(ABC):
    kind: Kind
    meter: Meter
    price: str
    """The key of its DBU price in `budget.rates`, such as "sql_dbu"."""
    usual_dbus = 4.0
    usual_controls: ClassVar[Controls] = {}

    def __init__(self, id_: str, workload: Workload, timeline: Timeline) -> None:
        self.id, self.workload, self.name = id_, workload, workload.name or id_
        self.dbus = workload.dbus_per_hour or self.usual_dbus
        self.controls = dict(self.usual_controls)
        self.history: list[list[int]] = []
        """The [start, end] of each period of work. The last may still grow."""
        self.wanted = deque(_sessions(workload, timeline))
        self._idle = (workload.idle_minutes or 0) * MINUTE
        self._on_until = self._not_before = 0
        self.is_on = self._is_busy = self.is_deleted = False

    def run(self, start: int, end: int) -> int:
        """Simulate the time from `start` to `end`, and return the seconds that compute was on."""
        wanted, self._is_busy = self.wanted, False
        counted = max(start, min(self._on_until, end))
        seconds = counted - start
        while wanted and wanted[0][0] < end:
            first, last = max(wanted[0][0], start, self._not_before), min(wanted[0][1], end)
            if first < last and self.may_run(is_under_way=first == self._on_until > wanted[0][0]):
                if self.history and self.history[-1][1] == first:
                    self.history[-1][1] = last
                else:
                    self.history.append([first, last])
                self._on_until, self._is_busy = last + self._idle, wanted[0][1] >= end
                seconds += min(self._on_until, end) - max(first, counted)
                counted = min(self._on_until, end)
            if wanted[0][1] > end:
                break
            wanted.popleft()
        self.is_on = self._is_busy or self._on_until > end
        return seconds

    def next_change(self, now: int) -> int:
        """Return the earliest time at which this compute could start or stop."""
        if self._is_busy:
            goes_on = self.wanted and self.wanted[0][0] < now
            return self.wanted[0][1] if goes_on else now
        may_start = self.wanted and self.may_run(is_under_way=False)
        start = max(self.wanted[0][0], self._not_before) + 1 if may_start else NEVER
        return min(start, self._on_until) if self.is_on else start

    def stop(self, now: int) -> None:
        self._on_until, self._not_before = now, now + _TRIES_AGAIN_AFTER
        self.is_on = self._is_busy = False

    def as_compute(self) -> Compute:
        state: State = "running" if self.is_on else "stopped"
        return listed(self.kind, self.id, self.name, state, dbus=Decimal(str(self.dbus)))

    def _stretches(self, since: float, *, by_end: bool) -> Iterator[tuple[int, int | None]]:
        for stretch in reversed(self.history):
            is_open = self._is_busy and stretch is self.history[-1]
            if not is_open and stretch[by_end] < since:
                return
            yield stretch[0], None if is_open else stretch[1]

    @abstractmethod
    def may_run(self, *, is_under_way: bool) -> bool: ...


class Job(Scheduled):
    kind, meter, price = Kind.JOB, Meter.JOBS, "job_dbu"
    usual_controls: ClassVar[Controls] = {"max_concurrent_runs": 1, "schedule": True}

    def may_run(self, *, is_under_way: bool) -> bool:
        return bool(self.controls["max_concurrent_runs"] and self.controls["schedule"])

    def runs(self, since: float) -> Iterator[Activity]:
        for start, end in self._stretches(since, by_end=True):
            yield Activity(self.name, moment(start), moment(end) if end else None, int(self.id))


class Warehouse(Scheduled):
    kind, meter, price = Kind.WAREHOUSE, Meter.SQL, "sql_dbu"
    usual_controls: ClassVar[Controls] = {"permissions": [["user", "analyst", "CAN_USE"]]}

    def __init__(self, id_: str, workload: Workload, timeline: Timeline) -> None:
        super().__init__(id_, workload, timeline)
        self.dbus = _DBUS[workload.size]

    def may_run(self, *, is_under_way: bool) -> bool:
        return not self.is_deleted and (self.workload.admin or bool(self.controls["permissions"]))

    def as_compute(self) -> Compute:
        idle = self.workload.idle_minutes or _USUAL_IDLE_MINUTES
        state: State = "running" if self.is_on else "stopped"
        return listed(self.kind, self.id, self.name, state, None, self.workload.size, 1, idle)

    def queries(self, since: float) -> Iterator[Activity]:
        for start, end in self._stretches(since, by_end=False):
            yield Activity(f"{self.kind}/{self.id}", moment(start), moment(end) if end else None)


class Notebook(Scheduled):
    """A simulated notebook. Revoking access stops new sessions, but not a running one."""

    kind, meter, price = Kind.ACCESS, Meter.INTERACTIVE, "interactive_dbu"
    usual_controls: ClassVar[Controls] = {"workspace-access": True}

    def may_run(self, *, is_under_way: bool) -> bool:
        return is_under_way or self.workload.admin or bool(self.controls["workspace-access"])

    def as_compute(self) -> Compute:
        return listed(self.kind, self.id, self.name)

    def next_change(self, now: int) -> int:
        """Return `now` just after a session, while the guard still counts the notebook as on."""
        is_recent = self.history and now - self.history[-1][1] < _A_NOTEBOOKS_CYCLE
        return now if is_recent else super().next_change(now)

    def queries(self, since: float) -> Iterator[Activity]:
        length, owner = round(_A_NOTEBOOKS_CYCLE * self.workload.sql_percent / 100), self.name
        for first, end in self._stretches(since, by_end=True) if length else ():
            last = end or self.history[-1][1]
            skipped = max(0, int(since - first) // _A_NOTEBOOKS_CYCLE) * _A_NOTEBOOKS_CYCLE
            for start in range(first + skipped, last, _A_NOTEBOOKS_CYCLE):
                is_open = end is None and start + length >= last
                until = None if is_open else moment(min(start + length, last))
                if start >= since:
                    yield Activity(f"{Kind.NOTEBOOK}/{owner}", moment(start), until)


class App(Scheduled):
    kind, meter, price, usual_dbus = Kind.APP, Meter.INTERACTIVE, "interactive_dbu", 0.5
    usual_controls: ClassVar[Controls] = {"permissions": [["user", "analyst", "CAN_MANAGE"]]}

    def may_run(self, *, is_under_way: bool) -> bool:
        return self.workload.admin or bool(self.controls["permissions"])

    def stop(self, now: int) -> None:
        """Stop the app. Its user restarts it an hour later, since no request wakes it."""
        super().stop(now)
        self._not_before = now + _NOTICED_AFTER


class Serving(Scheduled):
    """A simulated serving endpoint, created for each session and deleted after it."""

    kind, meter, price = Kind.SERVING, Meter.SERVING, "serving_dbu"

    def may_run(self, *, is_under_way: bool) -> bool:
        return not self.is_deleted


KINDS: dict[str, type[Scheduled]] = {
    "job": Job,
    "warehouse": Warehouse,
    "notebook": Notebook,
    "app": App,
    "serving": Serving,
}


def _sessions(workload: Workload, timeline: Timeline) -> Iterator[tuple[int, int]]:
    first = timeline.on_day(workload.from_day)
    last = min(timeline.end, first + round(workload.days * DAY)) if workload.days else timeline.end
    if workload.hours_per_day == 24 and workload.kind != "notebook":
        yield first, last
        return
    length = round(workload.hours_per_day * HOUR / workload.times_per_day)
    every = DAY // workload.times_per_day
    for start in range(first, last, every):
        yield start, min(start + min(length, every), last)
