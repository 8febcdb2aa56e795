"""Whether anything would stop the workspace's compute if the guard fell silent."""

from collections.abc import Callable

from lakeweir.cloud.deploy.doctor.azure import Azure
from lakeweir.cloud.deploy.doctor.findings import Finding, failed, passed, unchecked
from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.guard.generation import read_generation

IsAdmin = Callable[[str, str], bool]
"""Of a workspace's URL and a client id."""

_AT_RISK = "so nothing stops compute if the guard falls silent."


def check_second_line(
    azure: Azure,
    environment: str,
    open_environment: Callable[[], CloudEnvironment],
    is_admin: IsAdmin,
) -> Finding:
    if not azure.has_lake:
        return unchecked("Nothing is deployed yet.")
    generation = read_generation(open_environment().lake)
    if generation is None or azure.resources.presence(generation.workspace_id) != "present":
        workspaces = azure.resources.workspaces_in(azure.names.workspace_group)
        if all(each.is_deleting for each in workspaces):
            return passed("There is no workspace for it to stop.")
        return unchecked("It cannot stop the workspace until that is guarded.")
    name, deploy = azure.names.second_line, f"weir deploy --env {environment}"
    app = azure.subscription.logic_app(azure.names.foundation_group, name)
    if app is None or not app.client_id:
        return failed(f"There is no Logic App {name} with an identity, {_AT_RISK}", deploy)
    if not app.is_looking:
        return failed(f"The Logic App {name} is disabled or has no timer, {_AT_RISK}", deploy)
    if not is_admin(generation.workspace_url, app.client_id):
        return failed(f"{name} is not a workspace admin, {_AT_RISK}", f"{deploy} --no-apply")
    return passed(f"The Logic App {name} is enabled, and is a workspace admin.")
