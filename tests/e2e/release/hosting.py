"""The cloud's own code on a project's folders, with DuckDB and the guard's simulated cloud."""

from lakeweir.adapters.duckdb.warehouse import DuckDBWarehouse, dbt_target
from lakeweir.adapters.local.folder import FolderStore
from lakeweir.adapters.local.locks import FileLeases
from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.cloud.intake.handler import Handler
from lakeweir.cloud.runs.job import Job
from lakeweir.cloud.runs.launcher import Launcher
from lakeweir.cloud.runs.launches import read_order
from lakeweir.core.ports import RunState
from lakeweir.guard.enforcement.teardown import Teardown
from lakeweir.guard.generation import require_generation
from lakeweir.guard.simulation.cloud import Cloud
from lakeweir.guard.simulation.scenario import Scenario
from lakeweir.guard.simulation.timeline import Timeline
from lakeweir.guard.storage import InLake
from lakeweir.guard.watch import Guard
from lakeweir.outputs.alerts.post import Post, Route
from lakeweir.project.layout import Layout
from lakeweir.project.load import load_project
from lakeweir.transform.dbt.runner import Dbt

_WORKLOADS = [{"kind": "warehouse", "name": "reports", "hours_per_day": 24}]


class Hosting:
    """It is also the mail server, and the workspace, which runs the job when it is asked to."""

    def __init__(self, root, start):
        self.project = project = load_project(layout := Layout(root))
        budget, self.mail, self.runs = project.settings.budget_of("dev"), [], 0
        self.timeline = Timeline(Scenario(start=start, days=20, workloads=_WORKLOADS))
        self.cloud, self.lake = Cloud(self.timeline, budget), FolderStore(layout.lake)
        stores = FolderStore(layout.landing), self.lake, FolderStore(root / ".weir/shared")
        leases, settings = FileLeases(root / ".weir/leases"), project.settings.environment("dev")
        self.environment = CloudEnvironment(
            "dev", settings, *stores, leases, self.timeline.now, budget
        )

    def wait(self, minutes):
        self.cloud.run_until(self.timeline.seconds + minutes * 60)

    @property
    def guard(self):
        services = self.cloud.books, self.cloud.resources, lambda _: self.cloud, self.post
        return Guard(
            self.environment.require_policy(), InLake(self.lake), *services, self.environment.clock
        )

    @property
    def teardown(self):
        services = self.cloud.resources, lambda _: self.cloud, self.post
        return Teardown(
            self.environment.require_policy(), InLake(self.lake), *services, self.environment.clock
        )

    @property
    def handler(self):
        return Handler(self.project, self.environment, "invocation")

    @property
    def launcher(self):
        return Launcher(self.environment, require_generation(self.lake, "dev"), self)

    @property
    def post(self):
        return Post([Route("mail", self.mail.append)], self.environment.clock)

    def run_now(self, job_id, token):
        layout, generation = self.project.layout, require_generation(self.lake, "dev")
        dbt = Dbt(layout.dbt, layout.dbt_work, dbt_target(layout))
        with DuckDBWarehouse(layout, self.project.settings.duckdb) as warehouse:
            job = Job(self.project, self.environment, generation, self, warehouse, dbt)
            job.run(read_order(self.lake, token), token)
        self.runs += 1
        return self.runs

    def run_state(self, run_id):
        return RunState(is_over=True, succeeded=True)

    def stop_unshared_warehouse(self, warehouse_id, job_id=None):
        return True
