"""The Function app and the job, wired to the simulated services, with their queue and timers."""

from contextlib import ExitStack, contextmanager
from decimal import Decimal
from functools import partial
from itertools import count
from unittest.mock import patch

from lakeweir.app import functions
from lakeweir.app.bootstrap.management import Guarding
from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.cloud.intake.handler import Handler
from lakeweir.cloud.monitoring.alerts import TO_THE_LOG, send_alerts
from lakeweir.cloud.runs.job import Job
from lakeweir.cloud.runs.launcher import Launcher
from lakeweir.cloud.runs.launches import read_order
from lakeweir.guard.generation import GENERATION, require_generation
from lakeweir.guard.ports import Charges, Meter
from lakeweir.outputs.alerts.post import Route
from lakeweir.project.settings.environments import Batching
from lakeweir.transform.dbt import Dbt
from tests.e2e.soak.engine import Engine
from tests.e2e.soak.scheduler import MINUTE, START
from tests.e2e.soak.senders import LARGEST_FOR_A_FUNCTION
from tests.e2e.soak.shortcuts import SHORTCUTS
from tests.e2e.soak.storage import Container, Leases
from tests.e2e.soak.tables import WITHOUT_OTHER_SQL, Warehouse
from tests.e2e.soak.workspace import Workspace
from tests.integration.cloud.harness import event

_DEQUEUES = 5


class Cloud:
    """What the Functions take for their app. Also Azure's `Resources` and `CostFeed`."""

    credential = None

    def __init__(self, project, scheduler, faults, random, *, runs_sql):
        self.runs_sql = runs_sql
        self.project, self.routes = project, (TO_THE_LOG, Route("mail", self._mail))
        self._scheduler, self._faults, self._random = scheduler, faults, random
        self._invocations, self._workspaces, self._warehouses = count(), [], {}
        self.billed, self.mail = Decimal(1), []
        self.landing, self.lake, export = (
            Container(name, scheduler, faults) for name in ("landing", "lake", "export")
        )
        batch = Batching(
            rows=random.choice((1, 8, 60)), minutes=20, max_rows=random.choice((6, 99))
        )
        settings = project.settings.environments["dev"].model_copy(
            update={"batch": batch, "function_megabytes": LARGEST_FOR_A_FUNCTION / 2**20}
        )
        stores = self.landing, self.lake, export, Leases(scheduler, faults)
        self.environment = CloudEnvironment(
            "dev", settings, *stores, faults.clock, project.settings.budget_of("dev")
        )
        self.landing.on_write = self._raise_event
        self.lake.put(GENERATION, self.build_workspace().generation.model_dump_json().encode())

    @contextmanager
    def hosting(self):
        replacements = {
            "lakeweir.app.functions._app": lambda root: self,
            "lakeweir.app.functions.open_launcher": lambda _, each, __: self.launcher(each),
            "lakeweir.app.bootstrap.management.CostManagement": lambda *_: self,
            "lakeweir.app.bootstrap.management.RetailPrices": lambda _: None,
            "lakeweir.app.bootstrap.management.ResourceManager": lambda *_: self,
            "lakeweir.app.bootstrap.management.Subscription": lambda *_: self,
            "lakeweir.app.bootstrap.management.Guarding._compute_api_of": lambda _, each: (
                self._workspace_of(each)
            ),
            "lakeweir.cloud.runs.job.save_metered": lambda *_: None,
            "secrets.token_hex": lambda size: self._random.randbytes(size).hex(),
        }
        inside = SHORTCUTS | ({} if self.runs_sql else WITHOUT_OTHER_SQL)
        replacements |= {f"lakeweir.{name}": each for name, each in inside.items()}
        with ExitStack() as patches:
            patches.callback(lambda: [each.close() for each in {*self._warehouses.values()}])
            for name, replacement in replacements.items():
                patches.enter_context(patch(name, replacement))
            yield

    @property
    def workspace(self):
        return self._workspaces[-1]

    @property
    def warehouse(self):
        return self._warehouses[self.workspace]

    @property
    def guarding(self):
        return Guarding(self.environment, None, self.routes)

    def build_workspace(self, *, keeps_tables=False):
        kind = Engine if self.runs_sql else Warehouse
        tables = self.warehouse if keeps_tables else kind(self.lake, self._faults)
        number = len(self._workspaces) + 1
        workspace = Workspace(number, self._scheduler, self._faults, self._random, self._job)
        self._workspaces.append(workspace)
        self._warehouses[workspace] = tables
        return workspace

    def launcher(self, generation):
        return Launcher(self.environment, generation, self._workspace_of(generation))

    def fire_timers(self):
        for timer in (self._sweep, functions.launch, functions.guard, functions.teardown):
            self._invoke(timer, after=self._random.uniform(0, 5))

    # The app

    def handler(self, run_id, smoke_test=None):
        return Handler(self.project, self.environment, run_id)

    def alert(self):
        send_alerts(self.environment, self.routes)

    def _mail(self, alert):
        self._faults.write("Mail", f"mails {alert.title}", lambda: self.mail.append(alert.title))

    # Azure

    def charges(self, groups, first, last):
        days = {START.date(): {Meter.SQL: self.billed}}
        return self._faults.read("Cost Management", lambda: Charges("USD", days))

    def workspaces_in(self, group):
        return []

    def presence(self, resource_id):
        return self._faults.read("Azure", self.workspace_presence)

    def workspace_presence(self):
        if (gone_at := self.workspace.gone_at) is None:
            return "present"
        return "deleting" if self._scheduler.seconds < gone_at else "gone"

    def delete(self, resource_id):
        assert resource_id == self.workspace.generation.workspace_id
        self._faults.write("Azure", "deletes the workspace", lambda: self.workspace.delete())

    def _workspace_of(self, generation):
        url = generation.workspace_url
        return next(each for each in self._workspaces if each.generation.workspace_url == url)

    def _job(self, workspace, token):
        generation, warehouse = require_generation(self.lake, "dev"), self._warehouses[workspace]
        warehouse.start_session()
        dbt = Dbt(self.project.layout.dbt, self.project.layout.dbt_work, {})
        job = Job(self.project, self.environment, generation, workspace, warehouse, dbt)
        job.run(read_order(self.lake, token), token)

    def _sweep(self, root, invocation):
        for message in functions.sweep(root, invocation):
            self._enqueue(message.encode())

    def _raise_event(self, path):
        faults, random = self._faults, self._random
        for _ in range(1 + faults.strikes("repeated event") - faults.strikes("lost event")):
            late = random.uniform(0, 60 * MINUTE) if faults.strikes("late event") else 0
            self._enqueue(event(path), after=late + random.uniform(0, 2))

    def _enqueue(self, message, *, after=0, dequeues=1):
        def on_end(failure):
            if failure and dequeues < _DEQUEUES:
                self._enqueue(message, after=MINUTE, dequeues=dequeues + 1)
            elif failure:
                self._faults.note("poison message")
                self._invoke(functions.on_poison, message)

        self._invoke(functions.on_event, message, after=after, on_end=on_end)

    def _invoke(self, function, *given, **options):
        name = f"{function.__name__.strip('_')} {next(self._invocations)}"
        self._scheduler.start(name, partial(function, None, *given, name), **options)
