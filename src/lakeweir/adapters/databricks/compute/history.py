"""Reading the history of a workspace's job runs and queries."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial

from databricks.sdk import WorkspaceClient
from databricks.sdk.service.compute import ClusterSpec
from databricks.sdk.service.jobs import BaseRun, RunLifecycleStateV2State as RunState
from databricks.sdk.service.sql import QueryFilter, TimeRange

from lakeweir.adapters.databricks.compute.calls import get
from lakeweir.adapters.databricks.compute.definitions import Json
from lakeweir.adapters.databricks.compute.sizes import cluster_machines
from lakeweir.guard.ports import Activity, Kind

RUNS_A_PAGE = 24
_QUERIES_A_PAGE = 999
_LONG_RUN = timedelta(days=7)
_QUERY_RANGE = timedelta(days=29)
"""The longest period of query history to ask for at once. The API refuses over 30 days."""
_WAITING = {RunState.QUEUED, RunState.BLOCKED, RunState.WAITING}
_ENDED = {"FINISHED", "FAILED", "CANCELED"}


def moment(milliseconds: int | None) -> datetime | None:
    """Convert epoch milliseconds to a UTC time. The API's 0 means "not yet", and gives None."""
    return datetime.fromtimestamp(milliseconds / 1000, UTC) if milliseconds else None


def runs(client: WorkspaceClient, since: datetime) -> list[Activity]:
    found, listing = {}, partial(client.jobs.list_runs, expand_tasks=True, limit=RUNS_A_PAGE)
    # Active ones first: a run that ends between the two lists is then in both, and not in neither.
    for run in listing(active_only=True):
        is_waiting = run.status and run.status.state in _WAITING
        if not is_waiting and (start := _started(run)):
            found[run.run_id] = _activity(run, start, None)
    for run in listing(completed_only=True):
        if start := _started(run):
            end = moment(run.end_time) or start
            if end >= since:
                found[run.run_id] = _activity(run, start, end)
            # There is no filter on the end. The API's reference says that the latest to end come
            # first, and the SDK's that the latest to start do. Reading on allows for either.
            elif start < since - _LONG_RUN:
                break
    return list(found.values())


def _started(run: BaseRun) -> datetime | None:
    """Return when a run left the queue, since time in the queue is not billed."""
    return moment(run.start_time and run.start_time + (run.queue_duration or 0))


def _activity(run: BaseRun, start: datetime, end: datetime | None) -> Activity:
    """Convert a run to an `Activity`, with the machines of its shared clusters and largest task."""
    shared = [each.new_cluster for each in run.job_clusters or []]
    own = [task.new_cluster for task in run.tasks or []]
    machines = sum(map(_machines, shared)) + max(map(_machines, own), default=0)
    return Activity(run.run_name or str(run.run_id), start, end, run.job_id, machines)


def _machines(cluster: ClusterSpec | None) -> int:
    return cluster_machines(cluster.as_dict()) if cluster else 0


def queries(client: WorkspaceClient, since: datetime) -> list[Activity]:
    found = {}
    for period in _periods(since):
        for query in matching_queries(client, QueryFilter(query_start_time_range=period)):
            if (owner := _owner(query)) and (start := moment(query.get("query_start_time_ms"))):
                end = moment(query.get("query_end_time_ms"))
                if end is None and query.get("status") in _ENDED:
                    end = start + timedelta(milliseconds=query.get("duration") or 0)
                found[query["query_id"]] = Activity(owner, start, end)
    return list(found.values())


def _owner(query: Json) -> str | None:
    """Return the key of a query's warehouse or notebook. None if a job or a pipeline pays for it.

    The history holds none of a classic cluster's.
    """
    if warehouse := query.get("warehouse_id") or query.get("endpoint_id"):
        return f"{Kind.WAREHOUSE}/{warehouse}"
    source = query.get("query_source") or {}
    is_counted = any(any((source.get(k) or {}).values()) for k in ("job_info", "pipeline_info"))
    notebook = source.get("notebook_id")
    return f"{Kind.NOTEBOOK}/{notebook}" if notebook and not is_counted else None


def _periods(start: datetime) -> Iterator[TimeRange]:
    while (end := start + _QUERY_RANGE) < datetime.now(UTC):
        yield TimeRange(start_time_ms=_milliseconds(start), end_time_ms=_milliseconds(end))
        start = end
    yield TimeRange(start_time_ms=_milliseconds(start))


def matching_queries(client: WorkspaceClient, wanted: QueryFilter) -> Iterator[Json]:
    """Yield queries as JSON, since the SDK's class drops the pipeline that a query came from."""
    history = partial(get, client, "/api/2.0/sql/history/queries", max_results=_QUERIES_A_PAGE)
    page = history(filter_by=wanted.as_dict())
    yield from page.get("res", [])
    # The token stands for the filter, and the last page can have one too.
    while page.get("has_next_page") and page.get("next_page_token"):
        page = history(page_token=page["next_page_token"])
        yield from page.get("res", [])


def _milliseconds(time: datetime) -> int:
    return int(time.timestamp() * 1000)
