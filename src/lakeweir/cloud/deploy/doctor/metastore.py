"""Whether the catalog stack can be applied in the workspace."""

from collections.abc import Callable

from lakeweir.cloud.deploy.doctor.azure import Azure
from lakeweir.cloud.deploy.doctor.findings import Finding, failed, passed, unchecked
from lakeweir.cloud.deploy.metastore import PRIVILEGES, Metastore, not_attached, not_granted
from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.cloud.monitoring.unguarded import is_unguarded
from lakeweir.guard.generation import Generation, read_generation


def check_metastore(
    azure: Azure,
    open_environment: Callable[[], CloudEnvironment],
    open_metastore: Callable[[str], Metastore],
) -> Finding:
    workspaces = azure.resources.workspaces_in(azure.names.workspace_group)
    recorded = read_generation(open_environment().lake) if azure.has_lake else None
    for workspace in (each for each in workspaces if each.host and not each.is_deleting):
        if recorded and not is_unguarded(workspace, recorded):
            return _examine(azure, open_metastore(recorded.workspace_url), recorded)
        if workspace.name == azure.names.workspace:
            return _examine(azure, open_metastore(f"https://{workspace.host}"), None)
    return unchecked("Only a workspace can show it. `weir deploy` checks once it has guarded one.")


def _examine(azure: Azure, metastore: Metastore, generation: Generation | None) -> Finding:
    if not metastore.is_attached():
        obstacle = not_attached(metastore.login(), azure.names.workspace, azure.settings.region)
        return failed(obstacle.detail, *obstacle.steps)
    if generation and generation.has_job:
        return passed("One is attached, and the catalog has been made in it.")
    lacking = metastore.lacks(PRIVILEGES.values())
    if lacking == []:
        return passed("One is attached, and this login may make the catalog in it.")
    obstacle = not_granted(metastore.login(), lacking or PRIVILEGES.values())
    if lacking is None:
        return unchecked("One is attached, and does not show this login's rights.", *obstacle.steps)
    if generation and generation.replaces:
        return unchecked(f"{obstacle.detail} What survived needs none.", *obstacle.steps)
    return failed(obstacle.detail, *obstacle.steps)
