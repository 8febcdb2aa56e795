"""`weir deploy` on an outline of Terraform."""

import shutil

from lakeweir.adapters.azure.resources import ResourceManager
from lakeweir.adapters.databricks.administration import Administration
from lakeweir.cloud.deploy.package.build import build_package
from lakeweir.core.errors import ServiceError
from lakeweir.guard.generation import GENERATION
from tests.integration.cloud.sketched_terraform import SketchedTerraform
from tests.standins.azure.account_checks import AccountChecks
from tests.standins.clis import Clis, put_in_place
from tests.standins.databricks.metastore_access import MetastoreAccess

ADMINS = {"the-guard", "the-second-line"}


class Deploying:
    """A subscription with nothing in it, whose every outside call is a step that may fail."""

    def __init__(self, cloud, patch, folder):
        self.cloud, self.clis, self.fails_at = cloud, Clis(), None
        cloud.configure(region="uksouth", teardown=True)
        self.account = AccountChecks(cloud.azure)
        self.metastore, self.pauses = MetastoreAccess(cloud.server), []
        patch.setattr("lakeweir.cloud.deploy.waiting.sleep", self.pauses.append)
        self.start_afresh()
        programs = {"terraform": lambda *given: self.terraform(*given)}
        programs |= {"az": self.clis.az, "databricks": self.clis.databricks}
        put_in_place({name: self._step(each) for name, each in programs.items()}, patch, folder)
        for owner, method, does in [
            (ResourceManager, "has_storage_account", lambda *_: self.terraform.has_state_storage),
            (Administration, "make_admin", lambda _, guard, name: self.admins.add(guard)),
            (Administration, "reclaim", lambda _, *name: ".".join(name) in self.terraform.existing),
        ]:
            patch.setattr(owner, method, self._step(does))
        # Other tests are about these, and they take seconds.
        package = build_package(cloud.project, folder / "package")
        patch.setattr("lakeweir.app.session.deploying.build_package", lambda *_: package)
        patch.setattr("lakeweir.app.session.deploying.check_models", lambda *_: None)

    def start_afresh(self):
        self.steps, self.admins = 0, set()
        self.terraform = SketchedTerraform(self._new_workspace)
        self.clis.apps.clear()
        shutil.rmtree(self.cloud.root / ".weir", ignore_errors=True)
        self.cloud.lake.delete(self.cloud.lake.stat(GENERATION))

    def deploy(self, *options):
        return self.cloud.dev("deploy", "--yes", *options)

    def _new_workspace(self):
        self.cloud.arm.build("trial")
        return f"{self.cloud.server.url}{'/' * (self.terraform.workspaces - 1)}"

    def _step(self, does):
        def step(*arguments):
            self.steps += 1
            if self.fails_at == self.steps:
                raise ServiceError("It was told to fail.")
            return does(*arguments)

        return step
