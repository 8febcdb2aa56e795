"""A workspace as its stack leaves it: no record names it, and it does not know the guard."""

from tests.standins.azure import arm
from tests.standins.azure.identity import (
    CLASSIC_MANAGEMENT,
    require_databricks_token,
    require_token,
)
from tests.standins.databricks.compute_api import GUARD, Workspace
from tests.standins.databricks.metastore_access import MetastoreAccess
from tests.standins.databricks.metastore_directory import Directory
from tests.standins.rest import Request, RestServer

LAKE = "devstoreaccount1"
WORKSPACE, GATEWAY, PUBLIC_IP = (
    f"{each.replace('weir-dev', f'{LAKE}-workspace').removesuffix('weir')}{LAKE}{ending}"
    for each, ending in ((arm.WORKSPACE, ""), (arm.GATEWAY, "-nat"), (arm.PUBLIC_IP, "-nat"))
)
MANAGED = f"{arm.GROUP}-managed"
BY_ITS_ROLE = "x-databricks-azure-workspace-resource-id"


class Unrecorded:
    def __init__(self, cloud, certificate):
        self._cloud, self.server = cloud, RestServer(self._sign_in, certificate)
        self.directory, self.metastore = Directory(self.server), MetastoreAccess(self.server)
        self.compute_api = Workspace(self.server, cloud.clock)
        self.compute_api.members["admins"].discard(GUARD)

    def close(self):
        self.server.close()

    def build(self):
        resources = self._cloud.arm
        resources.add_workspace(WORKSPACE, self.server.url.removeprefix("https://"), "trial")
        resources.properties(WORKSPACE)["managedResourceGroupId"] = MANAGED
        resources.add(GATEWAY)
        resources.add(PUBLIC_IP)

    @property
    def admins(self):
        return {id_ for id_, each in self.directory.principals.items() if each.is_admin}

    def _sign_in(self, request):
        require_databricks_token(request)
        if request.headers.get(BY_ITS_ROLE) == WORKSPACE:
            token = {"authorization": request.headers["x-databricks-azure-sp-management-token"]}
            require_token(Request("", "", {}, token), CLASSIC_MANAGEMENT)
            self.compute_api.members["admins"].add(GUARD)
