"""The guard's `ComputeApi` for a Databricks workspace. None of its calls wakes any compute."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from databricks.sdk import WorkspaceClient
from databricks.sdk.errors import BadRequest, NotFound, ResourceConflict

from lakeweir.adapters.databricks.compute import deletion, history
from lakeweir.adapters.databricks.compute.controls import read_panel
from lakeweir.adapters.databricks.compute.rights import is_admin
from lakeweir.adapters.databricks.compute.survey import survey
from lakeweir.adapters.databricks.errors import workspace_failures
from lakeweir.core.errors import ServiceError
from lakeweir.guard.ports import Activity, Compute, Controls, Definition, Kind


class DatabricksComputeApi:
    def __init__(self, client: Callable[[], WorkspaceClient]) -> None:
        self._client = client

    def require_full_view(self) -> None:
        with self._asking("say who is signed in") as client:
            me = client.current_user.me()
        if not is_admin(me):
            raise ServiceError(
                f"{me.user_name} is not a workspace admin, and so cannot see or stop all compute. "
                "Add it to the workspace's group admins."
            )

    def survey(self, kind: Kind) -> list[Compute]:
        with self._asking(f"list its {kind}s") as client:
            return survey(client, kind)

    def runs(self, since: datetime) -> list[Activity]:
        with self._asking("list past runs") as client:
            return history.runs(client, since)

    def queries(self, since: datetime) -> list[Activity]:
        with self._asking("list past queries") as client:
            return history.queries(client, since)

    def controls(self, compute: Compute) -> Controls:
        with self._asking(f"read {compute}") as client, _unless_gone(client, compute):
            return read_panel(client, compute).controls()
        return {}

    def change(self, compute: Compute, controls: Mapping[str, Any]) -> None:
        with self._asking(f"change {compute}") as client, _unless_gone(client, compute):
            panel = read_panel(client, compute)
            # What was removed meanwhile, such as a schedule, is not brought back.
            now = panel.controls()
            panel.change({k: v for k, v in controls.items() if k in now and now[k] != v})

    def stop(self, compute: Compute) -> None:
        with (
            self._asking(f"stop {compute}") as client,
            _unless_gone(client, compute, or_stopped=True),
        ):
            match compute.kind:
                case Kind.RUN:
                    client.jobs.cancel_run(int(compute.id))
                case Kind.PIPELINE:
                    client.pipelines.stop(compute.id)
                case Kind.WAREHOUSE:
                    client.warehouses.stop(compute.id)
                case Kind.CLUSTER:
                    client.clusters.delete(compute.id)  # It terminates, and can be started again.

    def definition(self, compute: Compute) -> Definition | None:
        with self._asking(f"describe {compute}") as client:
            return deletion.definition(client, compute)

    def delete(self, compute: Compute) -> None:
        with self._asking(f"delete {compute}") as client, _unless_gone(client, compute):
            deletion.delete(client, compute)

    def create(self, compute: Compute, definition: Definition) -> str:
        with self._asking(f"create {compute}") as client:
            return deletion.create(client, compute, definition)

    @contextmanager
    def _asking(self, doing: str) -> Iterator[WorkspaceClient]:
        with workspace_failures(doing):
            yield self._client()


@contextmanager
def _unless_gone(
    client: WorkspaceClient, compute: Compute, *, or_stopped: bool = False
) -> Iterator[None]:
    """Ignore an API error if the compute turns out to be gone or, with `or_stopped`, off."""
    try:
        yield
    except (BadRequest, NotFound, ResourceConflict):
        states = [found.state for found in survey(client, compute.kind) if found.id == compute.id]
        if "running" in states or (states and not or_stopped):
            raise
