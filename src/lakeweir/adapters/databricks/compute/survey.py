"""Listing a workspace's compute of each kind, with its state and size."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum

from databricks.sdk import WorkspaceClient
from databricks.sdk.errors import BadRequest, NotFound

from lakeweir.adapters.databricks.compute import rights, services
from lakeweir.adapters.databricks.compute.history import RUNS_A_PAGE, moment
from lakeweir.adapters.databricks.compute.services import state_of
from lakeweir.adapters.databricks.compute.sizes import cluster_machines, machines_of
from lakeweir.guard.estimate import DBUS_PER_HOUR
from lakeweir.guard.ports import Compute, Kind, State

_OWNED_CLUSTERS = {"JOB", "PIPELINE", "PIPELINE_MAINTENANCE", "SQL"}
"""Cluster sources that are not listed, since their run, pipeline or warehouse accounts for them."""
_ENDED_UPDATES = {"COMPLETED", "FAILED", "CANCELED"}


def survey(client: WorkspaceClient, kind: Kind) -> list[Compute]:
    return list(_SURVEYS[kind](client))


def _name(member: Enum | None) -> str:
    return member.name if member else ""


def _jobs(client: WorkspaceClient) -> Iterator[Compute]:
    for job in client.jobs.list(limit=100):
        name = job.settings.name if job.settings else None
        yield Compute(Kind.JOB, str(job.job_id), name or str(job.job_id))


def _runs(client: WorkspaceClient) -> Iterator[Compute]:
    for run in client.jobs.list_runs(active_only=True, limit=RUNS_A_PAGE):
        state = state_of(run.status.state if run.status else None)
        if state != "stopped":
            name = run.run_name or str(run.run_id)
            yield Compute(Kind.RUN, str(run.run_id), name, state, moment(run.start_time))


def _pipelines(client: WorkspaceClient) -> Iterator[Compute]:
    for pipeline in client.pipelines.list_pipelines(max_results=100):
        state, updates = state_of(pipeline.state), pipeline.latest_updates
        # An update that waits for its turn, or for machines, may not show in the pipeline's state.
        if state == "stopped" and updates and _name(updates[0].state) not in _ENDED_UPDATES:
            state = state_of(updates[0].state)
        if _name(pipeline.state) != "DELETED":
            id_, name = str(pipeline.pipeline_id), str(pipeline.name)
            machines = _machines_of(client, pipeline.cluster_id) if state == "running" else 0
            yield Compute(Kind.PIPELINE, id_, name, state, machines=machines)


def _machines_of(client: WorkspaceClient, cluster_id: str | None) -> int:
    """Count a pipeline's machines. A serverless one has no cluster that the workspace knows."""
    with suppress(BadRequest, NotFound):
        if cluster_id:
            return cluster_machines(client.clusters.get(cluster_id).as_dict())
    return 0


def _warehouses(client: WorkspaceClient) -> Iterator[Compute]:
    for warehouse in client.warehouses.list():
        if _name(warehouse.state) != "DELETED":
            size = warehouse.cluster_size or ""
            units = max(warehouse.num_clusters or 0, warehouse.min_num_clusters or 1)
            # A classic cluster of any size has four cores for each of its DBUs.
            machines = 0 if warehouse.enable_serverless_compute else DBUS_PER_HOUR.get(size, 0)
            yield Compute(
                Kind.WAREHOUSE,
                str(warehouse.id),
                str(warehouse.name),
                state_of(warehouse.state),
                size=size,
                units=units,
                machines=units * machines,
                idle_minutes=warehouse.auto_stop_mins or 0,
            )


def _clusters(client: WorkspaceClient) -> Iterator[Compute]:
    for cluster in client.clusters.list(page_size=100):
        if _name(cluster.cluster_source) not in _OWNED_CLUSTERS:
            yield Compute(
                Kind.CLUSTER,
                str(cluster.cluster_id),
                cluster.cluster_name or str(cluster.cluster_id),
                state_of(cluster.state),
                moment(cluster.last_restarted_time or cluster.start_time),
                units=cluster_machines(cluster.as_dict()),
            )


def _pools(client: WorkspaceClient) -> Iterator[Compute]:
    for pool in client.instance_pools.list():
        stats = pool.stats
        idle = (stats.idle_count or 0) + (stats.pending_idle_count or 0) if stats else 0
        state: State = "running" if idle else "stopped"
        name, units = str(pool.instance_pool_name), idle * machines_of(pool.node_type_id)
        yield Compute(Kind.POOL, str(pool.instance_pool_id), name, state, units=units)


_SURVEYS: dict[Kind, Callable[[WorkspaceClient], Iterator[Compute]]] = {
    Kind.JOB: _jobs,
    Kind.RUN: _runs,
    Kind.PIPELINE: _pipelines,
    Kind.WAREHOUSE: _warehouses,
    Kind.CLUSTER: _clusters,
    Kind.POOL: _pools,
    Kind.APP: services.apps,
    Kind.DATABASE: services.databases,
    Kind.SERVING: services.serving_endpoints,
    Kind.VECTOR_SEARCH: services.vector_search_endpoints,
    Kind.ACCESS: rights.holders,
    Kind.CATALOG: rights.optimized_catalogs,
    Kind.NOTEBOOK: lambda _: iter(()),
}
