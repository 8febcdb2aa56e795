"""An environment in folders, whose storage calls are counted."""

from collections import Counter
from datetime import timedelta

from lakeweir.adapters.local.folder import FolderStore
from lakeweir.adapters.local.locks import FileLeases
from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.cloud.intake.handler import Handler
from lakeweir.cloud.intake.pending import catch_up
from lakeweir.cloud.monitoring.alerts import send_alerts
from lakeweir.cloud.monitoring.overdue import refresh_overdue
from lakeweir.cloud.runs.backlog import read_loaded
from lakeweir.cloud.runs.job import NextBatch
from lakeweir.cloud.runs.launcher import Launcher
from lakeweir.core.records import replace_record
from lakeweir.guard.generation import GENERATION, Generation
from lakeweir.pipeline.state.loaded import LOADED
from lakeweir.project.load import load_project
from tests.unit.ingest.dock import GOOD, RULES, Dock

_EXPECTING = RULES.replace("file: {}", "expected: {every: day}")
_SETTINGS = "name: test\nenvironments: {dev: {storage: 'https://127.0.0.1/unused'}}"
_WORKSPACE = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Databricks/workspaces/w"


class Counted:
    """`listed` counts the entries of listings, which Azure hands out 5,000 to a call."""

    def __init__(self, store, name, calls):
        self._store, self._name, self._calls = store, name, calls

    def list(self, folder="", **depth):
        entries = [*self._store.list(folder, **depth)]
        self._calls.update({f"{self._name} list": 1, "listed": len(entries)})
        return iter(entries)

    def __getattr__(self, method):
        self._calls[f"{self._name} {method}"] += 1
        return getattr(self._store, method)


class CountedSite(Dock):
    def __init__(self, root):
        super().__init__(root, _EXPECTING, _SETTINGS)
        self.project, self.calls, self._sent = load_project(self.layout), Counter(), 0
        self.environment = CloudEnvironment(
            "dev",
            self.project.settings.cloud("dev"),
            Counted(self.landing, "landing", self.calls),
            Counted(self.lake, "lake", self.calls),
            FolderStore(self.layout.export),
            FileLeases(self.root / "leases"),
            self.now,
        )
        self.replace_workspace(1)

    def replace_workspace(self, number):
        unused = dict.fromkeys(("workspace_url", "warehouse_id", "catalog", "lake_url"), "")
        self.generation = Generation(number=number, workspace_id=_WORKSPACE, job_id=1, **unused)
        replace_record(self.lake, GENERATION, self.generation)

    def send(self, deliveries):
        """Each is for the day before the last one's."""
        for _ in range(deliveries):
            self._sent += 1
            day = self.now() - timedelta(days=self._sent)
            self.drop("payment", str(self._sent), GOOD, as_of=day.isoformat())

    def verify(self):
        Handler(self.project, self.environment, "handler").sweep()

    def load(self):
        """What the job does in the lake."""
        feed = NextBatch(self.project, self.environment, read_loaded(self.lake))
        feed.take_in("job", lambda done, total: None)
        loaded = feed.loaded.changed(generation=self.generation.number)
        replace_record(self.lake, LOADED, loaded)
        catch_up(self.lake, loaded)

    def sweep_timer(self):
        Handler(self.project, self.environment, "timer").missed()
        refresh_overdue(self.project, self.environment)

    def launch_timer(self):
        Launcher(self.environment, self.generation, workspace=None).tick()
        send_alerts(self.environment, ())

    def costs(self, pending):
        """The calls of each kind of sweep, with so many deliveries for it to deal with."""

        def calls_of(work):
            self.calls.clear()
            work()
            return dict(self.calls)

        self.send(pending)
        costs = {"handlers": calls_of(self.verify)}
        costs["sweep timer"] = calls_of(self.sweep_timer)
        costs["launch timer"] = calls_of(self.launch_timer)
        self.send(pending)
        stores = {"landing": self.environment.landing, "lake": self.environment.lake}
        return costs | {"laptop sweep": calls_of(lambda: self.sweep(**stores))}
