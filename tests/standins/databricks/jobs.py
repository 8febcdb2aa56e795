"""The parts of a workspace's API that start and follow one job, and that the job itself calls."""

import threading
import time
from dataclasses import dataclass

from tests.standins.azure.identity import token_for
from tests.standins.rest import RefusedError, invalid

JOB, CREDENTIAL = 41, "lake-credential"
JOB_USER, HISTORY = "the-pipeline", "/api/2.0/sql/history/queries"
RUN_NOW, GET_RUN = "/api/2.2/jobs/run-now", "/api/2.2/jobs/runs/get"


@dataclass
class Run:
    id: int
    token: str | None
    parameters: dict
    state: str = "RUNNING"
    ending: dict | None = None
    is_deleted: bool = False

    def end(self, code="SUCCESS", message=""):
        self.ending, self.state = {"code": code, "message": message}, "TERMINATED"


class Jobs:
    """As the bundle declares it: one run at a time, no queue, and one parameter."""

    def __init__(self, server, warehouse):
        self.runs, self.stops, self._warehouse = [], 0, warehouse
        self.queries, self.sessions, self._pages = [], 0, []
        self.on_start = lambda run: None
        self._lock = threading.Lock()
        server.route("GET", "/.well-known/databricks-config", lambda _: {}, public=True)
        server.route("POST", RUN_NOW, self._run_now)
        server.route("GET", GET_RUN, self._get_run)
        server.route("POST", "/api/2.0/sql/warehouses/([^/]+)/stop", self._stop)
        server.route("POST", "/api/2.1/unity-catalog/temporary-service-credentials", self._lend)
        if warehouse is None:  # A whole workspace answers the rest in its own way.
            return
        self.add_query(JOB_USER)
        server.route("GET", "/api/2.0/preview/scim/v2/Me", lambda _: {"userName": JOB_USER})
        server.route("GET", "/api/2.2/jobs/get", self._get_job)
        server.route("GET", f"/api/2.0/sql/warehouses/{warehouse.id}", self._get_warehouse)
        server.route("GET", HISTORY, self._list_queries)

    def add_query(self, user, status="FINISHED", hours_ago=0, **fields):
        started = {"query_start_time_ms": int((time.time() - hours_ago * 3600) * 1000)}
        query = {"user_name": user, "status": status, "warehouse_id": self._warehouse.id}
        self.queries.append(query | started | fields)

    def _list_queries(self, request):
        """One to a page."""
        since, where = "filter_by.query_start_time_range.start_time_ms", "filter_by.warehouse_ids"
        fields = request.only(optional=[since, where, "max_results", "page_token"])
        if "page_token" not in fields:
            recent = (q for q in self.queries if q["query_start_time_ms"] >= int(fields[since]))
            self._pages = [query for query in recent if query["warehouse_id"] == fields[where]]
        end = int(fields.get("page_token", 0)) + 1
        more = {"has_next_page": end < len(self._pages), "next_page_token": str(end)}
        return {"res": self._pages[end - 1 : end]} | more

    def _get_job(self, request):
        if int(request.only(required=["job_id"])["job_id"]) != JOB:
            raise invalid("The job does not exist.")
        return {"job_id": JOB, "run_as_user_name": JOB_USER}

    def _get_warehouse(self, request):
        return {"id": self._warehouse.id, "num_active_sessions": self.sessions}

    def _run_now(self, request):
        fields = request.only(required=["job_id"], optional=["idempotency_token", "job_parameters"])
        token, parameters = fields.get("idempotency_token"), fields.get("job_parameters", {})
        if fields["job_id"] != JOB:
            raise invalid(f"Job {fields['job_id']} does not exist.")
        if len(token or "") > 64 or parameters.keys() - {"token"}:
            raise invalid("The token is too long, or a parameter is unknown.")
        with self._lock:
            if earlier := next((run for run in self.runs if token and run.token == token), None):
                return {"run_id": self._find(earlier.id).id}
            is_busy = any(run.ending is None for run in self.runs)
            self.runs.append(run := Run(100 + len(self.runs), token, parameters))
        if is_busy:
            run.end("MAX_CONCURRENT_RUNS_EXCEEDED", "Skipped, since another run is active.")
        else:
            self.on_start(run)
        return {"run_id": run.id}

    def _get_run(self, request):
        run = self._find(int(request.only(required=["run_id"])["run_id"]))
        return {"run_id": run.id, "status": {"state": run.state, "termination_details": run.ending}}

    def _find(self, run_id):
        for run in self.runs:
            if run.id == run_id and not run.is_deleted:
                return run
        raise invalid(f"Run {run_id} does not exist.")

    def _stop(self, request, warehouse_id):
        if warehouse_id != self._warehouse.id:
            raise RefusedError(404, "NOT_FOUND", f"No warehouse {warehouse_id}")
        self.stops += 1
        self._warehouse.is_running = False

    def _lend(self, request):
        fields = request.only(required=["credential_name", "azure_options"])
        if fields["credential_name"] != CREDENTIAL:
            raise RefusedError(404, "NOT_FOUND", f"No credential {fields['credential_name']}")
        (resource,) = fields["azure_options"]["resources"]
        token, expires_on = token_for(resource)
        return {"azure_aad": {"aad_token": token}, "expiration_time": expires_on * 1000}
