"""Whether anything would stop the workspace's compute. It goes by what the last tick stored."""

from collections.abc import Callable
from datetime import timedelta

from lakeweir.cloud.deploy.doctor.azure import Azure
from lakeweir.cloud.deploy.doctor.findings import Finding, failed, passed, unchecked
from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.cloud.monitoring.unguarded import is_unguarded
from lakeweir.core.records import DamagedError, read_record
from lakeweir.guard.enforcement.state import read_teardowns
from lakeweir.guard.estimate.usage import USAGE, Usage
from lakeweir.guard.generation import GENERATION, Generation, read_generation
from lakeweir.guard.months import when
from lakeweir.guard.storage import InLake

_THREE_TICKS = timedelta(minutes=15)
_TOO_SOON = "It has not ticked since the deployment. Ask again in five minutes."
_RUNBOOK = "See runbooks/guard-silent.md."


def check_guard(
    azure: Azure, name: str, open_environment: Callable[[], CloudEnvironment]
) -> Finding:
    workspaces = azure.resources.workspaces_in(azure.names.workspace_group)
    if not azure.has_lake:
        if all(each.is_deleting for each in workspaces):
            return unchecked("Nothing is deployed yet.")
        return _unguarded("there is no lake, and so no guard", f"weir deploy --env {name}")
    environment = open_environment()
    try:
        generation = read_generation(environment.lake)
        if strays := [each.id for each in workspaces if is_unguarded(each, generation)]:
            why = f"the generation record does not name {', '.join(strays)} as it now is"
            return _unguarded(why, _to_guard(environment))
        return _of_ticks(azure, environment, generation)
    except DamagedError as error:
        return _unguarded(f"the guard cannot tick. {str(error).rstrip('.')}", _RUNBOOK)


def _of_ticks(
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
        return _of_a_lost_workspace(environment, generation)
    if _is_newer_than_the_tick(environment):
        return unchecked(_TOO_SOON)
    if usage.failure:
        why = f"the guard cannot read it. {usage.failure.rstrip('.')}"
        return _unguarded(why, _to_guard(environment), _RUNBOOK)
    held_back = environment.why_nothing_may_start(generation)
    return passed(f"{ticked} {held_back or f'It watches generation {generation.number}.'}")


def _of_a_lost_workspace(environment: CloudEnvironment, generation: Generation) -> Finding:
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
