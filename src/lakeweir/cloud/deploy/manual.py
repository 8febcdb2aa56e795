"""Finishes a deployment whose Terraform stacks were applied by hand."""

from typing import Any, Never

from lakeweir.cloud.deploy.deployment import (
    GUARDED,
    TORN_DOWN,
    Deployment,
    Outputs,
    catalog_state_key,
)
from lakeweir.cloud.deploy.metastore import PRIVILEGES
from lakeweir.core.errors import UsageError
from lakeweir.guard.generation import Generation

_TO_APPLY = "Apply it, or let `weir deploy` do so."


def publish_guard(deployment: Deployment) -> Generation | None:
    """Publish the Functions, and guard the workspace if there is one yet."""
    foundation = _outputs(deployment, "foundation")
    with deployment.guarding_on_failure(foundation):
        deployment.publish_functions(foundation)
    generation = deployment.guard_any_workspace(foundation)
    if generation and not generation.has_job:
        deployment.require_metastore(generation)
        deployment.require_privileges(generation, () if generation.replaces else PRIVILEGES)
    return generation


def publish_all(deployment: Deployment) -> Generation:
    """Publish the Functions and the job, once every stack has been applied."""
    foundation = _outputs(deployment, "foundation")
    with deployment.guarding_on_failure(foundation):
        deployment.publish_functions(foundation)
        workspace = _outputs(deployment, "workspace")
        if deployment.azure.resources.presence(workspace["workspace_id"]) != "present":
            raise UsageError(f"{deployment.environment.name} cannot be finished. {TORN_DOWN}")
        existing = deployment.generation_of(workspace)
    generation = deployment.guard(foundation, existing)
    catalog = _outputs(deployment, "catalog", catalog_state_key(workspace))
    if not generation.has_job:
        _require_complete(deployment, "foundation")
        _require_complete(deployment, "workspace")
        _require_complete(deployment, "catalog", workspace_url=workspace["workspace_url"])
    # Once the guard has deleted and recreated the warehouse, Terraform's state has the old id.
    warehouses = deployment.azure.administer(generation).warehouses()
    if generation.has_job and catalog["warehouse_id"] not in warehouses:
        catalog["warehouse_id"] = generation.warehouse_id
    return deployment.finish(foundation, generation, catalog)


def _outputs(deployment: Deployment, name: str, key: str | None = None) -> Outputs:
    if not deployment.azure.has_state:
        raise _not_applied("bootstrap")
    deployment.report(f"Reading {name}")
    (stack := deployment.stack(name)).connect(key)
    if outputs := stack.outputs():
        return _PartialOutputs(name, outputs)
    raise _not_applied(name)


def _require_complete(deployment: Deployment, name: str, **variables: object) -> None:
    """Fail if a stack is only partly applied. It plans, since outputs exist even then."""
    deployment.report(f"Checking that {name} is fully applied")
    changes = deployment.stack(name).plan(**variables).changes
    if lacking := [each.address for each in changes if each.action in ("create", "replace")]:
        more = f" and {len(lacking) - 1} more" if lacking[1:] else ""
        raise UsageError(
            f"The stack {name} is only partly applied, and lacks {lacking[0]}{more}. "
            f"{_TO_APPLY} {GUARDED}"
        )


def _not_applied(stack: str) -> UsageError:
    guarded = f" {GUARDED}" if stack == "catalog" else ""
    return UsageError(f"The stack {stack} is not applied. {_TO_APPLY}{guarded}")


class _PartialOutputs(dict[str, Any]):
    """A stack's outputs. Reading a missing one raises that the stack is not applied."""

    def __init__(self, stack: str, outputs: Outputs) -> None:
        super().__init__(outputs)
        self._stack = stack

    def __missing__(self, name: str) -> Never:
        raise _not_applied(self._stack)
