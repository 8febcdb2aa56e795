"""Checks a deployed workspace: its guard, its second line and its metastore."""

from collections.abc import Callable
from datetime import timedelta

from lakeweir.cloud.deploy.azure import Azure
from lakeweir.cloud.deploy.doctor.findings import Finding, failed, passed, unchecked
from lakeweir.cloud.deploy.metastore import PRIVILEGES, not_attached, not_granted
from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.cloud.monitoring.unguarded import is_unguarded
from lakeweir.core.records import DamagedError, read_record
from lakeweir.guard.enforcement import read_teardowns
from lakeweir.guard.estimate import USAGE, Usage
from lakeweir.guard.generation import GENERATION, Generation, read_generation
from lakeweir.guard.months import when
from lakeweir.guard.storage import InLake

_THREE_TICKS = timedelta(minutes=15)
_TOO_SOON = "It has not ticked since the deployment. Ask again in five minutes."
_RUNBOOK = "See runbooks/guard-silent.md."
_AT_RISK = "so nothing stops compute if the guard falls silent."


def check_guard(
    azure: Azure, name: str, open_environment: Callable[[], CloudEnvironment]
) -> Finding:
    """Check that the guard knows every workspace, and has ticked recently without failing."""
    workspaces = azure.workspaces()
    if not azure.has_lake:
        if all(each.is_deleting for each in workspaces):
            return unchecked("Nothing is deployed yet.")
        return _unguarded("there is no lake, and so no guard", f"weir deploy --env {name}")
    environment = open_environment()
    try:
        generation = read_generation(environment.lake)
        if unknown := [each.id for each in workspaces if is_unguarded(each, generation)]:
            why = f"the generation record does not name {', '.join(unknown)} as it now is"
            return _unguarded(why, _to_guard(environment))
        return _check_ticks(azure, environment, generation)
    except DamagedError as error:
        return _unguarded(f"the guard cannot tick. {str(error).rstrip('.')}", _RUNBOOK)


def check_second_line(
    azure: Azure, name: str, open_environment: Callable[[], CloudEnvironment]
) -> Finding:
    if not azure.has_lake:
        return unchecked("Nothing is deployed yet.")
    generation = read_generation(open_environment().lake)
    if generation is None or azure.resources.presence(generation.workspace_id) != "present":
        if all(each.is_deleting for each in azure.workspaces()):
            return passed("There is no workspace for it to stop.")
        return unchecked("It cannot stop the workspace until that is guarded.")
    logic_app, deploy = azure.names.second_line, f"weir deploy --env {name}"
    app = azure.subscription.logic_app(azure.names.foundation_group, logic_app)
    if app is None or not app.client_id:
        return failed(f"There is no Logic App {logic_app} with an identity, {_AT_RISK}", deploy)
    if not app.is_looking:
        return failed(f"The Logic App {logic_app} is disabled or has no timer, {_AT_RISK}", deploy)
    if not azure.administration(generation.workspace_url, None).is_admin(app.client_id):
        return failed(f"{logic_app} is not a workspace admin, {_AT_RISK}", f"{deploy} --no-apply")
    return passed(f"The Logic App {logic_app} is enabled, and is a workspace admin.")


def check_metastore(azure: Azure, open_environment: Callable[[], CloudEnvironment]) -> Finding:
    workspaces = azure.workspaces()
    recorded = read_generation(open_environment().lake) if azure.has_lake else None
    for workspace in (each for each in workspaces if each.host and not each.is_deleting):
        if recorded and not is_unguarded(workspace, recorded):
            return _check_privileges(azure, recorded.workspace_url, recorded)
        if workspace.name == azure.names.workspace:
            return _check_privileges(azure, f"https://{workspace.host}", None)
    return unchecked("There is no workspace yet. `weir deploy` checks this once it has made one.")


def _check_privileges(azure: Azure, workspace_url: str, generation: Generation | None) -> Finding:
    metastore = azure.metastore(workspace_url)
    if not metastore.is_attached():
        obstacle = not_attached(metastore.login(), azure.names.workspace, azure.settings.region)
        return failed(obstacle.detail, *obstacle.steps)
    if generation and generation.has_job:
        return passed("A metastore is attached, and the catalog has been made in it.")
    lacking = metastore.lacks(PRIVILEGES.values())
    if lacking == []:
        return passed("A metastore is attached, and this login may make the catalog in it.")
    obstacle = not_granted(metastore.login(), lacking or PRIVILEGES.values())
    if lacking is None:
        return unchecked(
            "A metastore is attached, and does not show this login's rights.", *obstacle.steps
        )
    if generation and generation.replaces:
        return unchecked(f"{obstacle.detail} A rebuild may not need them.", *obstacle.steps)
    return failed(obstacle.detail, *obstacle.steps)


def _check_ticks(
    azure: Azure, environment: CloudEnvironment, generation: Generation | None
) -> Finding:
    usage = read_record(environment.lake, USAGE, Usage)
    if usage is None and _was_just_deployed(environment):
        return unchecked(_TOO_SOON)
    if usage is None or usage.ticked_at < environment.clock() - _THREE_TICKS:
        silence = f"not ticked since {when(usage.ticked_at)}" if usage else "never ticked"
        if generation:
            return _unguarded(f"the guard has {silence}", _to_guard(environment), _RUNBOOK)
        return failed(f"It has {silence}.", f"weir deploy --env {environment.name}", _RUNBOOK)
    ticked = f"It ticked at {when(usage.ticked_at)}."
    if generation is None:
        return passed(f"{ticked} There is no workspace.")
    if azure.resources.presence(generation.workspace_id) != "present":
        return _check_lost_workspace(environment, generation)
    if _is_newer_than_the_tick(environment):
        return unchecked(_TOO_SOON)
    if usage.failure:
        why = f"the guard cannot read it. {usage.failure.rstrip('.')}"
        return _unguarded(why, _to_guard(environment), _RUNBOOK)
    held_back = environment.why_nothing_may_start(generation)
    return passed(f"{ticked} {held_back or f'It watches generation {generation.number}.'}")


def _check_lost_workspace(environment: CloudEnvironment, generation: Generation) -> Finding:
    if read_teardowns(InLake(environment.lake)).order_for(generation):
        return passed("It is tearing the workspace down.")
    detail = f"It watches {generation.workspace_id}, which has been deleted."
    return failed(detail, f"weir rebuild --env {environment.name}")


def _was_just_deployed(environment: CloudEnvironment) -> bool:
    record = environment.lake.stat(GENERATION)
    return record is not None and abs(environment.clock() - record.modified) < _THREE_TICKS


def _is_newer_than_the_tick(environment: CloudEnvironment) -> bool:
    record, tick = environment.lake.stat(GENERATION), environment.lake.stat(USAGE)
    return bool(record and tick and record.modified > tick.modified)


def _unguarded(why: str, *fix: str) -> Finding:
    return failed(f"The workspace is unguarded: {why}.", *fix)


def _to_guard(environment: CloudEnvironment) -> str:
    return f"weir deploy --no-apply --env {environment.name}"
