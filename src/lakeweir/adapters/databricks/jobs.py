"""Starting and following the job, through the Databricks workspace's API."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from databricks.sdk import WorkspaceClient
from databricks.sdk.errors import InvalidParameterValue, InvalidState, NotFound
from databricks.sdk.service.jobs import RunLifecycleStateV2State, TerminationCodeCode
from databricks.sdk.service.sql import QueryFilter, TimeRange

from lakeweir.adapters.databricks.compute.history import matching_queries
from lakeweir.adapters.databricks.errors import workspace_failures
from lakeweir.core.ports import RunState

# An expired token has been answered with a plain 400, which says nothing of the run.
_ABOUT_A_RUN = (InvalidParameterValue, InvalidState, NotFound)
_SHARED_FOR = timedelta(days=4)
"""How long after another user's query a warehouse counts as shared, and is not stopped."""


class DatabricksWorkspace:
    def __init__(self, client: Callable[[], WorkspaceClient]) -> None:
        """`client` signs in, and is called only when needed, since most ticks make no request."""
        self._client = client

    def run_now(self, job_id: int, token: str) -> int:
        with workspace_failures(f"start job {job_id}", _ABOUT_A_RUN):
            started = self._client().jobs.run_now(
                job_id, idempotency_token=token, job_parameters={"token": token}
            )
        return int(started.run_id)

    def run_state(self, run_id: int) -> RunState:
        with workspace_failures(f"read run {run_id}", _ABOUT_A_RUN):
            run = self._client().jobs.get_run(run_id)
        # A state that the SDK does not know is None. Such a run may still be writing.
        if run.status is None or run.status.state != RunLifecycleStateV2State.TERMINATED:
            return RunState(is_over=False)
        ending = run.status.termination_details
        code, message = (ending.code, ending.message) if ending else (None, None)
        detail = " ".join(filter(None, (code and f"{code.value}:", message, run.run_page_url)))
        return RunState(True, code == TerminationCodeCode.SUCCESS, detail)

    def stop_unshared_warehouse(self, warehouse_id: str, job_id: int | None = None) -> bool:
        with workspace_failures(f"stop warehouse {warehouse_id}"):
            client = self._client()
            if job_id is None:
                job_user = client.current_user.me().user_name
            else:
                job_user = client.jobs.get(job_id).run_as_user_name
            if not job_user or not _has_it_alone(client, warehouse_id, job_user):
                return False
            client.warehouses.stop(warehouse_id)
            return True


def _has_it_alone(client: WorkspaceClient, warehouse_id: str, user: str) -> bool:
    """Whether no other user has queried the warehouse in four days, or has a session open."""
    since = TimeRange(start_time_ms=int((datetime.now(UTC) - _SHARED_FOR).timestamp() * 1000))
    recent = QueryFilter(query_start_time_range=since, warehouse_ids=[warehouse_id])
    is_listed, left_open = False, set()
    for query in matching_queries(client, recent):
        if query.get("user_name") != user:
            return False
        is_listed = True
        if query.get("status") in ("QUEUED", "RUNNING") and query.get("session_id"):
            left_open.add(query["session_id"])  # By a run that was killed.
    # A history without even the job's queries shows nothing. It also lags, so sessions come last.
    sessions = client.warehouses.get(warehouse_id).num_active_sessions or 0
    return is_listed and sessions <= len(left_open)
