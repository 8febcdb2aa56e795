"""An environment with a budget, whose bill, resources and compute are all on loopback."""

from copy import deepcopy
from datetime import UTC, datetime, timedelta

from lakeweir.app.bootstrap.management import Guarding
from lakeweir.guard.ports import Meter
from lakeweir.outputs.alerts.post import Post, Route
from tests.integration.cloud.harness import WAREHOUSE, Cloud
from tests.standins.azure import arm
from tests.standins.azure.cost import Bill
from tests.standins.azure.identity import MadeUpCredential, require_databricks_token
from tests.standins.azure.management import SUBSCRIPTION, ManagementServer
from tests.standins.azure.retail_prices import RetailPriceList
from tests.standins.databricks.compute_api import Workspace
from tests.standins.databricks.jobs import JOB
from tests.standins.rest import RestServer

MANAGED = f"/subscriptions/{SUBSCRIPTION}/resourceGroups/databricks-managed"
NIGHTLY = {"quartz_cron_expression": "0 0 2 * * ?", "timezone_id": "Europe/London"}


class Guarded(Cloud):
    """Fixed costs are nil, so that sums are round. The clock moves only when it is told to."""

    def __init__(self, root, services):
        super().__init__(root, services)
        self.now = datetime(2026, 6, 10, 12, tzinfo=UTC)
        self.server.close()
        self.azure = ManagementServer(services.certificate)
        self.server = RestServer(require_databricks_token)
        self.bill, self.arm = Bill(self.azure), arm.Arm(self.azure, sku="premium")
        self.price_list = RetailPriceList(self.azure)
        self.jobs = self.compute_api = Workspace(self.server, self.clock)
        self.job = self.compute_api.add_job("lakeweir", job_id=JOB)
        self.warehouse = self.compute_api.add_warehouse(
            "lakeweir", warehouse_id=WAREHOUSE, state="STOPPED", auto_stop_mins=10
        )
        self.configure(
            budget={"monthly": 200, "rates": {"fixed_per_day": 0, "nat_per_day": 0}},
            subscription=SUBSCRIPTION,
            resource_groups="weir-dev",
            region="eastus",
            management=self.azure.url,
            prices=self.azure.url,
        )
        self.change_generation(
            workspace_url=self.server.url,
            managed_resource_group_id=MANAGED,
            nat_gateway_id=arm.GATEWAY,
            public_ip_id=arm.PUBLIC_IP,
        )
        self.charge(0, Meter.OTHER)

    def close(self):
        super().close()
        self.azure.close()

    def clock(self):
        return self.now

    def wait(self, **time):
        self.now += timedelta(**time)

    def charge(self, amount, meter=Meter.SQL, days_ago=0, **more):
        self.bill.charge(self.now.date() - timedelta(days=days_ago), amount, meter, **more)

    @property
    def guarding(self):
        return Guarding(self.environment, MadeUpCredential(), self.routes)

    def post_to(self, send):
        return Post([Route("mail", send)], self.clock)

    def tick(self, **wait):
        """Gives the kind of each action."""
        self.wait(**wait)
        return [action.kind for action in self.guarding.guard.tick().actions]

    def tear(self, **wait):
        self.wait(**wait)
        return [action.kind for action in self.guarding.teardown.tick().actions]

    def mail(self):
        return [subject.removeprefix("[test dev] ") for subject in self.mailbox.subjects()]

    def status(self):
        return self.dev("guard", "status", "--json").json

    def start_everything(self):
        compute_api, unpaused = self.compute_api, {"pause_status": "UNPAUSED"}
        compute_api.add_job("nightly", schedule=NIGHTLY | unpaused, queue={"enabled": True})
        compute_api.add_job("paused", schedule=NIGHTLY | {"pause_status": "PAUSED"})
        compute_api.add_run(
            compute_api.add_job("stream", continuous=unpaused, max_concurrent_runs=3)
        )
        compute_api.add_run("one-off")
        compute_api.add_warehouse("bi", cluster_size="Small", max_num_clusters=4, auto_stop_mins=10)
        compute_api.add_cluster("shared", grants=[("user", "ada@example.com", "CAN_RESTART")])
        compute_api.add_pool("warm", idle=2)
        compute_api.add_pipeline("events")

    def running(self):
        compute_api = self.compute_api
        return {
            *(run.name for run in compute_api.runs if not run.ending),
            *(
                c.id
                for c in (*compute_api.warehouses.values(), *compute_api.clusters.values())
                if c.is_running
            ),
            *(pool.id for pool in compute_api.pools.values() if pool.idle),
            *(each.id for each in compute_api.pipelines.values() if each.state == "RUNNING"),
            *(name for name, each in compute_api.services.by_name().items() if each.is_running),
        }

    def configuration(self):
        """All that people have set in the workspace, by name."""
        compute_api = self.compute_api
        kinds = (
            compute_api.jobs,
            compute_api.warehouses,
            compute_api.clusters,
            compute_api.pools,
            compute_api.pipelines,
        )
        things = (thing for kind in kinds for thing in kind.values())
        named = {(type(t).__name__, t.settings.get("name", t.id)): t for t in things}
        named |= compute_api.services.by_name() | compute_api.rights.catalogs
        found = {n: (t.settings, getattr(t, "grants", None)) for n, t in named.items()}
        return deepcopy(found | {"entitlements": compute_api.rights.entitlements})


class Fused:
    """Dies after the nth thing that changes anything, in the lake or in the cloud."""

    def __init__(self, real, fuse):
        self._real, self._fuse = real, fuse

    def __getattr__(self, name):
        method = getattr(self._real, name)

        def fused(*arguments):
            result = method(*arguments)
            self._fuse()
            return result

        changes = ("write", "forget", "change", "stop", "detach", "delete", "create")
        return fused if name in changes else method
