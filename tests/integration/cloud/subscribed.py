"""A project from `weir init` and an empty subscription, for the real Terraform to build in."""

import os
from contextlib import ExitStack, closing
from datetime import UTC, datetime

from lakeweir.guard.generation import GENERATION
from tests.integration.cloud.guarded import Guarded
from tests.integration.cloud.harness import WAREHOUSE, Cloud
from tests.integration.cloud.job_runner import JobRunner
from tests.integration.infra import toolchain
from tests.integration.infra.azure import APPLY_FLAGS, skip_fixed_waits
from tests.standins.azure.account_checks import AccountChecks
from tests.standins.azure.cost import Bill
from tests.standins.azure.identity import require_databricks_token
from tests.standins.azure.management import SUBSCRIPTION
from tests.standins.azure.retail_prices import RetailPriceList
from tests.standins.azure.subscription import Subscription
from tests.standins.clis import Clis, put_in_place
from tests.standins.databricks.compute_api import Workspace
from tests.standins.databricks.jobs import JOB
from tests.standins.databricks.metastore import Metastore
from tests.standins.databricks.warehouse import SqlWarehouse
from tests.standins.rest import RestServer

LAKE = "devstoreaccount1"
"""Azurite's one account, which stands for the lake that Terraform makes."""


_QUICK_TERRAFORM = f"""#!/bin/sh
"{toolchain.TOOLCHAIN.bin}/terraform" "$@" || exit
[ "$1" != init ] || sed -i.old '/hashes = /,/]/d' .terraform.lock.hcl
"""
"""With checksums, each later command would spend half its time hashing the provider."""


class Subscribed(Guarded):
    def __init__(self, root, services, engine, patch):
        Cloud.__init__(self, root, services)
        self.lake.delete(self.lake.stat(GENERATION))
        self.now, self._engine, self._certificate = datetime.now(UTC), engine, services.certificate
        self._closing, self._tables = ExitStack(), None
        self._closing.callback(self.server.close)
        self.subscription = self._closing.enter_context(closing(Subscription(self._certificate)))
        self.resources, self.azure = self.subscription.resources, self.subscription.server
        AccountChecks(self.azure)
        self.resources.workspace_host, self.resources.clock = self._new_workspace, self.clock
        self.bill, self.metastore, self.clis = Bill(self.azure, LAKE), Metastore(), Clis()
        self.price_list = RetailPriceList(self.azure)
        self.charge(0)
        self.configure(
            budget={"monthly": 200},
            subscription=SUBSCRIPTION,
            region="uksouth",
            management=self.azure.url,
            prices=self.azure.url,
        )
        skip_fixed_waits(self.root)
        self._sign_in(patch)

    def close(self):
        self._closing.close()

    def assert_guarded(self):
        guard = self.clis.jobs[self.server.url]["launcher"]
        assert self.workspace.directory.principals[guard].is_admin
        (app,) = self.resources.of_type("Microsoft.Web/sites")
        assert "function_app.py" in self.clis.apps[LAKE, app["name"]]
        assert self.dev("guard", "tick").status == 0

    def _sign_in(self, patch):
        wanted = toolchain.environment(stand_in=True) | self.subscription.environment
        for name in os.environ.keys() - wanted.keys():
            patch.delenv(name)
        for name, value in (wanted | {"TF_CLI_ARGS_apply": APPLY_FLAGS}).items():
            patch.setenv(name, value)
        patch.setattr("lakeweir.app.bootstrap.azure.now", self.clock)
        (quick := self.root.parent / "quick").mkdir()
        (quick / "terraform").write_text(_QUICK_TERRAFORM)
        (quick / "terraform").chmod(0o755)
        patch.setenv("PATH", f"{quick}{os.pathsep}{os.environ['PATH']}")
        programs = {"az": self.clis.az, "databricks": self._publish_job}
        put_in_place(programs, patch, self.root.parent)

    def _new_workspace(self, number):
        """Its tables are the metastore's, and so are there already after a rebuild."""
        self.server = RestServer(require_databricks_token, self._certificate)
        self._closing.callback(self.server.close)
        self.workspace = self.metastore.mount(self.server, number=number, warehouse_id=WAREHOUSE)
        self.jobs = self.compute_api = Workspace(self.server, self.clock)
        self.compute_api.add_warehouse(
            "ours", warehouse_id=WAREHOUSE, state="STOPPED", auto_stop_mins=2
        )
        self.warehouse = SqlWarehouse(
            self.server,
            self._engine,
            warehouse_id=WAREHOUSE,
            catalog=f"{LAKE}_lakehouse",
            lake_url=f"abfss://lake@{LAKE}.dfs.storage.invalid",
            lake=self.lake,
        )
        self.warehouse.catalog = self._tables = self._tables or self.warehouse.catalog
        return self.server.url.removeprefix("https://")

    def _publish_job(self, *given):
        said = self.clis.databricks(*given)
        self.compute_api.add_job("lakeweir", job_id=JOB)
        self.runner = JobRunner(self, self.clis.jobs[self.server.url]["credential"])
        return said
