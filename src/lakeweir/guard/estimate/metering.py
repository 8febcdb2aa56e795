"""Updating the usage estimate from the workspace's APIs, without waking any compute."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta

from lakeweir.core.errors import ServiceError
from lakeweir.guard.estimate.hourly_cost import draws_of, fixed_draws, run_draws
from lakeweir.guard.estimate.usage import Draw, Span, Usage
from lakeweir.guard.months import month_before, month_of, start_of
from lakeweir.guard.ports import ENDPOINTS, Activity, Compute, ComputeApi, Kind
from lakeweir.project.settings.budget import Rates

TICK = timedelta(minutes=5)

_WITHOUT_HISTORY = (Kind.CLUSTER, Kind.POOL, Kind.PIPELINE, Kind.APP, Kind.DATABASE, *ENDPOINTS)
_HISTORY_LAGS = timedelta(minutes=10)
_NEVER_STOPS = timedelta(days=1)
_NOTEBOOK_IDLES = timedelta(minutes=10)

_Period = tuple[datetime, datetime]


def measure(
    usage: Usage,
    api: ComputeApi | None,
    rates: Rates,
    now: datetime,
    *,
    has_nat: bool,
    free_until: datetime | None,
    job_id: int | None = None,
    stopped_by: datetime | None = None,
) -> Usage:
    """Add the compute and fixed costs since the last tick to the usage estimate.

    What has no history and is off now counts until now, or until `stopped_by` if that is known.
    """
    if now < usage.ticked_at:  # Another machine's clock is ahead.
        return usage
    spans = [(draw, usage.ticked_at, now) for draw in fixed_draws(rates, has_nat=has_nat)]
    reading = _Reading(usage, rates, now, stopped_by or now)
    try:
        if api:
            reading.take(api, job_id)
    except ServiceError as error:
        since = usage.failing_since or now
        return usage.plus(spans, free_until, ticked_at=now, failing_since=since, failure=str(error))
    return usage.plus(
        spans + reading.spans,
        free_until,
        reading.doubtful,
        ticked_at=now,
        read_at=now,
        running=tuple(reading.running),
        awake_until=reading.awake_until,
        known=reading.known,
        loads=reading.loads,
        queried_at=reading.queried_at,
        oldest_open_query=reading.oldest_open_query,
        largest=reading.largest,
        failing_since=(usage.failing_since or now) if reading.failure else None,
        failure=reading.failure,
    )


class _Reading:
    """One reading of the workspace: what was on between the last reading and now."""

    def __init__(self, before: Usage, rates: Rates, now: datetime, stopped_by: datetime) -> None:
        self._before, self._rates, self._since, self._now = before, rates, before.read_at, now
        self._stopped_by = stopped_by
        self.spans: list[Span] = []
        self.doubtful: list[Span] = []
        self.running: list[Draw] = []
        self.awake_until: dict[str, datetime] = {}
        self.known: dict[str, tuple[Draw, ...]] = {}
        self.loads = before.loads
        self.queried_at: dict[str, datetime] = {}
        self.oldest_open_query: datetime | None = None
        self.largest: Draw | None = None
        self.failure = ""

    def take(self, api: ComputeApi, job_id: int | None) -> None:
        api.require_full_view()
        for run in api.runs(self._since):
            self._meter_run(run, job_id)
        lagging, queries = self._since - _HISTORY_LAGS, defaultdict[str, list[Activity]](list)
        for query in api.queries(min(lagging, self._before.oldest_open_query or lagging)):
            queries[query.owner].append(query)
        for warehouse in api.survey(Kind.WAREHOUSE):
            self._meter_warehouse(warehouse, queries.pop(warehouse.key, []))
        for kind in _WITHOUT_HISTORY:
            self._meter_all(api, kind)
        for key in dict.fromkeys((*queries, *self._before.awake_until)):
            if key not in self.known:
                self._meter_unlisted(key, queries[key])

    def _meter_run(self, run: Activity, job_id: int | None) -> None:
        draws = run_draws(f"job {run.owner}", run.machines, self._rates)
        self._count(draws, [(run.start, run.end or self._now)])
        if run.end is None:
            self.running += draws
        elif run.job_id == job_id and job_id is not None and run.start not in self.loads:
            oldest = start_of(month_before(month_of(self._now)))
            kept = {start: end for start, end in self.loads.items() if start >= oldest}
            self.loads = kept | {run.start: run.end}

    def _meter_warehouse(self, warehouse: Compute, queries: list[Activity]) -> None:
        draws = self.known[warehouse.key] = tuple(draws_of(warehouse, self._rates))
        if self.largest is None or draws[0].per_hour > self.largest.per_hour:
            self.largest = draws[0]
        starts = (self._before.queried_at.get(warehouse.key), *(query.start for query in queries))
        if latest := max(filter(None, starts), default=None):
            self.queried_at[warehouse.key] = latest
        # One that never stops itself, and is off, was stopped at a time that only the bill knows.
        is_running = warehouse.state == "running"
        idle = timedelta(minutes=warehouse.idle_minutes) or (_NEVER_STOPS if is_running else TICK)
        on = self._kept_on(warehouse.key, queries, idle)
        if is_running:
            if all(end < self._now for _, end in on):  # No query explains it.
                on.append(self._seen_on(warehouse))
            self._runs_on(warehouse.key, draws, on, queries)
        elif any(end > self._now for _, end in on):  # Somebody stopped it.
            last = max((self._since, *(query.end or self._now for query in queries)))
            self.doubtful += [(draw, last, self._now) for draw in draws]
        self._count(draws, on)

    def _meter_all(self, api: ComputeApi, kind: Kind) -> None:
        """Count running compute of one kind. If listing fails, assume that none has stopped."""
        try:
            found = [each for each in api.survey(kind) if each.state == "running"]
            running = [(c.key, tuple(draws_of(c, self._rates)), self._seen_on(c)) for c in found]
        except ServiceError as error:
            self.failure, on = str(error), (self._since, self._now + TICK)
            running = [(k, d, on) for k, d in self._before.known.items() if _kind_of(k) == kind]
        for key, draws, on in running:
            self._runs_on(key, draws, [on])
            self._count(draws, [on])

    def _meter_unlisted(self, key: str, queries: list[Activity]) -> None:
        """Count compute that no listing showed: a notebook, or something deleted or stopped."""
        kind, id_ = _kind_of(key), key.partition("/")[2]
        least = Compute(kind, id_, id_, size="2X-Small")
        draws = self._before.known.get(key) or tuple(draws_of(least, self._rates))
        if kind in _WITHOUT_HISTORY:
            on = [(self._since, self._stopped_by)]
            self.doubtful += [(draw, *on[0]) for draw in draws]
        else:
            on = self._kept_on(key, queries, _NOTEBOOK_IDLES if kind == Kind.NOTEBOOK else TICK)
        if kind == Kind.NOTEBOOK and any(end > self._now for _, end in on):
            self._runs_on(key, draws, on, queries)
        self._count(draws, on)

    def _kept_on(self, key: str, queries: list[Activity], idle: timedelta) -> list[_Period]:
        """Return the periods in which queries kept compute on, with the idle time after each."""
        since, was_until = self._since, self._before.awake_until.get(key)
        on = [
            (q.start, (q.end or self._now) + idle) for q in queries if was_until or q.start >= since
        ]
        return [*on, (since, was_until)] if was_until else on

    def _seen_on(self, compute: Compute) -> _Period:
        was_on = compute.key in self._before.awake_until
        return compute.since or (self._since if was_on else self._now - TICK), self._now + TICK

    def _runs_on(
        self, key: str, draws: tuple[Draw, ...], on: list[_Period], queries: Sequence[Activity] = ()
    ) -> None:
        self.known[key], self.awake_until[key] = draws, max(end for _, end in on)
        self.running += draws
        opened = (self.oldest_open_query, *(q.start for q in queries if q.end is None))
        self.oldest_open_query = min(filter(None, opened), default=None)

    def _count(self, draws: Sequence[Draw], periods: list[_Period]) -> None:
        for start, end in _merged(periods, self._since, self._now):
            self.spans += [(draw, start, end) for draw in draws]


def _kind_of(key: str) -> Kind:
    return Kind(key.partition("/")[0])


def _merged(periods: Iterable[_Period], first: datetime, last: datetime) -> Iterator[_Period]:
    """Yield the periods without overlaps, cut to between `first` and `last`."""
    for start, end in sorted(periods):
        start, end = max(start, first), min(end, last)
        if start < end:
            yield start, end
            first = end
