"""A workspace's API for all its compute, in which a stopped warehouse wakes as a real one does."""

from datetime import UTC, datetime
from itertools import count

from tests.standins.databricks.compute_api_clusters import (
    Cluster,
    Job,
    Pipeline,
    Pool,
    Query,
    Run,
    Warehouse,
    milliseconds,
)
from tests.standins.databricks.compute_api_rights import Rights
from tests.standins.databricks.compute_api_services import Services
from tests.standins.databricks.jobs import Jobs
from tests.standins.rest import RefusedError, existing, invalid

GUARD, ADMIN, OWNER = "guard-application-id", "admin@example.com", "owner@example.com"
USERS = ("group", "users", "CAN_USE")

_WAREHOUSE_DEFAULTS = {"min_num_clusters": 1, "max_num_clusters": 1, "auto_stop_mins": 120}
_WAREHOUSE_SETTINGS = (
    *("enable_serverless_compute", "enable_photon", "warehouse_type", "tags", "channel"),
    *("spot_instance_policy", *_WAREHOUSE_DEFAULTS),
)
_GRANTS = "2.0/permissions/([^/]+)/([^/]+)"
_FROM, _TO = (f"filter_by.query_start_time_range.{end}_time_ms" for end in ("start", "end"))


class Workspace(Jobs):
    """It takes the place of `Jobs` on a server, and starts empty."""

    def __init__(self, server, clock=lambda: datetime.now(UTC)):
        super().__init__(server, warehouse=None)
        self.clock, self.queries = clock, []
        self.jobs, self.warehouses, self.clusters, self.pools, self.pipelines = {}, {}, {}, {}, {}
        self.members, self.former_users = {"admins": {GUARD, ADMIN}}, set()
        self.page_size, self.runs_listed_by = 1000, "ended"
        self.is_slow = False
        """Then whatever is told to stop is still stopping until `settle`."""
        self._stopping, self._made = [], count(1)
        self.services = Services(server, self._page, self._in_time)
        self.rights = Rights(server, self.members, GUARD)
        for method, path, handler in [
            ("GET", "2.0/preview/scim/v2/Me", self._me),
            ("GET", "2.2/jobs/list", self._lister("jobs", "jobs", limit=100)),
            ("GET", "2.2/jobs/get", self._get_job),
            ("POST", "2.2/jobs/update", self._update_job),
            ("GET", "2.2/jobs/runs/list", self._list_runs),
            ("POST", "2.2/jobs/runs/cancel", self._cancel_run),
            ("GET", "2.0/sql/warehouses", self._lister("warehouses", "warehouses", page_size=100)),
            ("GET", "2.0/sql/warehouses/([^/]+)", self._get_warehouse),
            ("POST", "2.0/sql/warehouses", self._create_warehouse),
            ("DELETE", "2.0/sql/warehouses/([^/]+)", self._delete_warehouse),
            ("POST", "2.0/sql/warehouses/([^/]+)/edit", self._edit_warehouse),
            ("GET", "2.0/sql/history/queries", self._list_queries),
            ("GET", "2.1/clusters/list", self._list_clusters),
            ("GET", "2.1/clusters/get", lambda request: self._cluster(request).as_json()),
            ("POST", "2.1/clusters/delete", self._terminate),
            ("GET", "2.0/instance-pools/list", self._list_pools),
            ("GET", "2.0/instance-pools/get", self._get_pool),
            ("POST", "2.0/instance-pools/edit", self._edit_pool),
            ("GET", "2.0/pipelines", self._lister("pipelines", "statuses", max_results=100)),
            ("POST", "2.0/pipelines/([^/]+)/stop", self._stop_pipeline),
            ("GET", _GRANTS, self._get_grants),
            ("PUT", _GRANTS, self._set_grants),
            ("PATCH", _GRANTS, self._set_grants),
        ]:
            server.route(method, f"/api/{path}", handler)

    # What a test sets up. Keywords that are not named here are settings, in the API's words.

    def add_job(self, name, *, job_id=None, **settings):
        defaults = {"name": name, "max_concurrent_runs": 1, "queue": {"enabled": False}}
        return _add(self.jobs, Job(job_id or max(self.jobs, default=1000) + 1, defaults | settings))

    def add_run(self, job, started=None, ended=None, *, state="RUNNING", **tasks):
        """Of a job, or a one-off with this name. It starts whatever the job's limit is."""
        name, job_id = (job, None) if isinstance(job, str) else (job.settings["name"], job.id)
        about = {"name": name, "job_id": job_id, "started": started or self.clock()}
        run = Run(100 + len(self.runs), None, {}, state, **about, clock=lambda: self.clock())
        run.tasks = tasks
        if ended:
            run.end(at=ended)
        self.runs.append(run)
        return run

    def add_warehouse(self, name, *, warehouse_id=None, state="RUNNING", grants=(USERS,), **more):
        settings = _WAREHOUSE_DEFAULTS | {"name": name, "cluster_size": "2X-Small"}
        settings |= {"enable_serverless_compute": True} | more
        grants = {("user", OWNER, "IS_OWNER"), *grants}
        warehouse = Warehouse(warehouse_id or name, settings, state, grants, self.members)
        return _add(self.warehouses, warehouse)

    def add_query(self, warehouse, started=None, ended=None, **source):
        """With no warehouse, it ran on serverless compute."""
        name, started = f"query-{len(self.queries)}", started or self.clock()
        query = Query(name, warehouse and warehouse.id, started, ended, source)
        self.queries.append(query)
        return query

    def add_cluster(self, name, *, state="RUNNING", grants=(), started=None, **settings):
        defaults = {"cluster_name": name, "cluster_source": "UI", "num_workers": 0}
        defaults["last_restarted_time"] = milliseconds(started or self.clock())
        cluster = Cluster(name, defaults | settings, state, set(grants), self.members)
        return _add(self.clusters, cluster)

    def add_pool(self, name, *, idle=1, **settings):
        defaults = {"instance_pool_name": name, "node_type_id": "Standard_D4ds_v5"}
        return _add(
            self.pools, Pool(name, defaults | {"min_idle_instances": idle} | settings, idle)
        )

    def add_pipeline(self, name, *, state="RUNNING", **settings):
        return _add(self.pipelines, Pipeline(name, {"name": name} | settings, state))

    def settle(self):
        while self._stopping:
            self._stopping.pop(0)()

    # Jobs and runs

    def _job(self, job_id):
        if int(job_id) not in self.jobs:
            raise invalid(f"Job {job_id} does not exist.")
        return self.jobs[int(job_id)]

    def _get_job(self, request):
        return self._job(request.only(required=["job_id"])["job_id"]).as_json()

    def _update_job(self, request):
        fields = request.only(required=["job_id", "new_settings"])
        new = fields["new_settings"]
        if "schedule" in new and {"quartz_cron_expression", "timezone_id"} - new["schedule"].keys():
            raise invalid("A schedule needs a cron expression and a time zone.")
        if "triggers" in new and new.keys() & {"schedule", "trigger", "continuous"}:
            raise invalid("Triggers cannot be set together with the fields that they replace.")
        self._job(fields["job_id"]).settings.update(new)

    def _run_now(self, request):
        fields = request.only(required=["job_id"], optional=["idempotency_token", "job_parameters"])
        job, token = self._job(fields["job_id"]), fields.get("idempotency_token")
        if len(token or "") > 64:
            raise invalid("The token is too long.")
        with self._lock:
            if earlier := next((run for run in self.runs if token and run.token == token), None):
                return {"run_id": self._find(earlier.id).id}
            active = sum(run.job_id == job.id and not run.ending for run in self.runs)
            run = self.add_run(job)
            run.token, run.parameters = token, fields.get("job_parameters", {})
        if active < job.settings.get("max_concurrent_runs", 1):
            self.on_start(run)
        elif job.settings.get("queue", {}).get("enabled"):
            run.state = "QUEUED"
        else:
            run.end("MAX_CONCURRENT_RUNS_EXCEEDED", "Skipped, since the job allows no more runs.")
        return {"run_id": run.id}

    def _list_runs(self, request):
        filters = ["active_only", "completed_only", "job_id"]
        fields = request.only(optional=[*filters, "expand_tasks", "limit", "page_token"])
        runs = [
            run
            for run in self.runs
            if not run.is_deleted
            and fields.get("job_id") in (None, str(run.job_id))
            and fields.get("active_only" if run.ending else "completed_only") != "true"
        ]
        runs.sort(key=lambda run: getattr(run, self.runs_listed_by) or run.started, reverse=True)
        is_expanded = fields.get("expand_tasks") == "true"
        items = [run.as_json() | (run.tasks if is_expanded else {}) for run in runs]
        return self._page(fields, "runs", items, limit=24)

    def _cancel_run(self, request):
        run = self._find(request.only(required=["run_id"])["run_id"])
        if not run.ending:
            run.state = "TERMINATING"
            self._in_time(lambda: run.end("USER_CANCELED", "The run was cancelled."))

    # Warehouses

    def _get_warehouse(self, request, warehouse_id):
        return existing(self.warehouses, warehouse_id).as_json()

    def _create_warehouse(self, request):
        """It starts, and belongs to whoever made it."""
        fields = request.only(required=["name", "cluster_size"], optional=_WAREHOUSE_SETTINGS)
        for other in self.warehouses.values():
            if other.settings["name"] == fields["name"] and other.state != "DELETED":
                raise RefusedError(400, "RESOURCE_ALREADY_EXISTS", f"{fields['name']} exists.")
        id_, owner = f"made{next(self._made)}", ("service_principal", GUARD, "IS_OWNER")
        made = Warehouse(id_, _WAREHOUSE_DEFAULTS | fields, "STARTING", {owner}, self.members)
        return {"id": _add(self.warehouses, made).id}

    def _delete_warehouse(self, request, warehouse_id):
        existing(self.warehouses, warehouse_id).state = "DELETING"
        self._in_time(lambda: self.warehouses.pop(warehouse_id, None))

    def _edit_warehouse(self, request, warehouse_id):
        """What is left out goes back to its default, and the warehouse starts."""
        warehouse = existing(self.warehouses, warehouse_id)
        fields = request.only(required=["name", "cluster_size"], optional=warehouse.settings)
        settings = _WAREHOUSE_DEFAULTS | fields
        if not 0 < settings["min_num_clusters"] <= settings["max_num_clusters"]:
            raise invalid("min_num_clusters must be from 1 to max_num_clusters.")
        warehouse.settings, warehouse.state = settings, "STARTING"

    def _stop(self, request, warehouse_id):
        self.stops += 1
        self._wind_down(existing(self.warehouses, warehouse_id), "STOPPING", "STOPPED")

    def _list_queries(self, request):
        """A token stands for its filter, and the last page has one too."""
        fields = request.only(optional=[_FROM, _TO, "max_results", "page_token"])
        if "page_token" in fields and fields.keys() & {_FROM, _TO}:
            raise invalid("The filter must match the filter represented by the page token.")
        first_token = f"0+{fields.get(_FROM, 0)}+{fields.get(_TO, 0)}"
        offset, start, end = map(int, fields.get("page_token", first_token).split("+"))
        if (end or milliseconds(datetime.now(UTC))) - start > 30 * 86_400_000:
            raise invalid("The time range must be at most 30 days.")
        queries = [
            query.as_json()
            for query in sorted(self.queries, key=lambda query: query.started, reverse=True)
            if start <= milliseconds(query.started) <= (end or float("inf"))
        ]
        page = self._page(fields | {"page_token": offset}, "res", queries, max_results=999)
        token = f"{page.get('next_page_token', offset)}+{start}+{end}"
        return page | {"has_next_page": "next_page_token" in page, "next_page_token": token}

    # Clusters, pools and pipelines

    def _cluster(self, request):
        cluster_id = request.only(required=["cluster_id"])["cluster_id"]
        if cluster_id not in self.clusters:
            raise invalid(f"Cluster {cluster_id} does not exist")
        return self.clusters[cluster_id]

    def _list_clusters(self, request):
        """It takes the filter, and leaves the filtering to the caller."""
        fields = request.only(optional=["filter_by.cluster_sources", "page_size", "page_token"])
        clusters = [cluster.as_json() for cluster in self.clusters.values()]
        return self._page(fields, "clusters", clusters, page_size=100)

    def _terminate(self, request):
        self._wind_down(self._cluster(request), "TERMINATING", "TERMINATED")

    def _list_pools(self, request):
        pools = [pool.as_json() for pool in self.pools.values()]
        return {"instance_pools": pools} if pools else {}

    def _get_pool(self, request):
        pool_id = request.only(required=["instance_pool_id"])["instance_pool_id"]
        return existing(self.pools, pool_id).as_json()

    def _edit_pool(self, request):
        pool = existing(self.pools, request.fields.get("instance_pool_id"))
        required = ["instance_pool_id", "instance_pool_name", "node_type_id"]
        fields = request.only(required=required, optional=pool.settings)
        pool.settings = {name: fields[name] for name in fields.keys() - {"instance_pool_id"}}
        self._in_time(lambda: setattr(pool, "idle", pool.settings.get("min_idle_instances", 0)))

    def _stop_pipeline(self, request, pipeline_id):
        self._wind_down(existing(self.pipelines, pipeline_id), "STOPPING", "IDLE")

    # Who may do what

    def _me(self, request):
        groups = ["users", *(group for group, users in self.members.items() if GUARD in users)]
        return {"userName": GUARD, "groups": [{"display": group} for group in groups]}

    def _guarded(self, things, thing_id):
        own = {"warehouses": self.warehouses, "clusters": self.clusters}
        return existing(
            own[things] if things in own else self.services.with_permissions(things), thing_id
        )

    def _get_grants(self, request, things, thing_id):
        direct = sorted(self._guarded(things, thing_id).grants)
        held = {("group", "admins"): [{"permission_level": "CAN_MANAGE", "inherited": True}]}
        for kind, name, level in direct:
            held.setdefault((kind, name), []).append(
                {"permission_level": level, "inherited": False}
            )
        entries = [{f"{k}_name": name, "all_permissions": all_} for (k, name), all_ in held.items()]
        return {"access_control_list": entries}

    def _set_grants(self, request, things, thing_id):
        thing = self._guarded(things, thing_id)
        grants = set()
        for entry in request.only(required=["access_control_list"])["access_control_list"]:
            (key,) = entry.keys() - {"permission_level"}
            if entry[key] in self.former_users:
                raise RefusedError(404, "RESOURCE_DOES_NOT_EXIST", f"{entry[key]} does not exist")
            grants.add((key.removesuffix("_name"), entry[key], entry["permission_level"]))
        if request.method == "PATCH":
            named = {grant[:2] for grant in grants}
            grants |= {grant for grant in thing.grants if grant[:2] not in named}
        elif things == "warehouses" and [level for *_, level in grants].count("IS_OWNER") != 1:
            raise invalid("PUT requests for a warehouse must provide one owner.")
        thing.grants = grants

    # What all of them share

    def _lister(self, things, key, **most):
        def handler(request):
            fields = request.only(optional=["page_token", *most])
            items = [thing.as_json() for thing in getattr(self, things).values()]
            return self._page(fields, key, items, **most)

        return handler

    def _page(self, fields, key, items, **most):
        """Databricks leaves an empty list out."""
        ((name, limit),) = most.items()
        if not 0 < (size := int(fields.get(name, 20))) <= limit:
            raise invalid(f"{name} must be from 1 to {limit}.")
        start = int(fields.get("page_token", 0))
        end = start + min(size, self.page_size)
        page = {key: items[start:end]} if items[start:end] else {}
        return page | ({"next_page_token": str(end)} if end < len(items) else {})

    def _wind_down(self, thing, stopping, stopped):
        def finish():
            if thing.state == stopping:  # Unless somebody has started it again.
                thing.state = stopped

        if thing.state not in (stopped, "DELETING"):
            thing.state = stopping
            self._in_time(finish)

    def _in_time(self, finish):
        self._stopping.append(finish)
        if not self.is_slow:
            self.settle()


def _add(things, thing):
    things[thing.id] = thing
    return thing
