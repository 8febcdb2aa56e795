"""Setting a stand-in workspace up, and looking at it."""

from datetime import UTC, datetime, timedelta

from lakeweir.guard.ports import Kind

NOW = datetime.now(UTC).replace(microsecond=0)
HOUR, DAY = timedelta(hours=1), timedelta(days=1)
CLASSIC = (Kind.JOB, Kind.RUN, Kind.PIPELINE, Kind.WAREHOUSE, Kind.CLUSTER, Kind.POOL)


def only(compute_api, kind):
    (compute,) = compute_api.survey(kind)
    return compute


def states(compute_api, kind):
    return {compute.name: compute.state for compute in compute_api.survey(kind)}


def add_one_of_each(workspace, name="one"):
    workspace.add_run(workspace.add_job(name))
    for add in ("pipeline", "warehouse", "cluster", "pool"):
        getattr(workspace, f"add_{add}")(name)
