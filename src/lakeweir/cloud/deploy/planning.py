"""Plans a deployment's Terraform stacks, and changes nothing."""

from dataclasses import dataclass

from lakeweir.cloud.deploy.deployment import TORN_DOWN, Deployment, Outputs, catalog_state_key
from lakeweir.cloud.deploy.terraform.plan import WORKSPACE, Plan
from lakeweir.cloud.deploy.terraform.remedies import require_data_kept
from lakeweir.cloud.deploy.terraform.stacks import Stack
from lakeweir.cloud.generations import has_had_a_workspace
from lakeweir.guard.generation import read_generation


@dataclass
class Preview:
    plans: dict[str, Plan]
    """The plans by stack name. "catalog" is absent until this workspace has been fully deployed."""
    is_first: bool = False
    """True for a first deployment, when there is no storage for Terraform's state yet."""
    is_recorded: bool = False
    """True if the workspace exists, and is the one that the generation record names."""
    held_back: str | None = None
    """Why the workspace stack is left out."""


def plan_deployment(deployment: Deployment, *, may_rebuild: bool) -> Preview:
    environment, azure = deployment.environment, deployment.azure
    if deployment.stack("bootstrap").has_local_state or not azure.has_state:
        stacks = ("bootstrap", "foundation", "workspace")
        return Preview({name: _plan_locally(deployment, name) for name in stacks}, is_first=True)

    preview = Preview({name: plan_stack(deployment, name) for name in ("bootstrap", "foundation")})
    new = [each.name for each in preview.plans["foundation"].creates("azurerm_storage_container")]
    has_history = "lake" not in new and has_had_a_workspace(environment.lake)
    generation = read_generation(environment.lake) if has_history else None
    held_back = environment.why_nothing_may_be_built(generation) if has_history else None
    if held_back and generation:
        preview.held_back = held_back
        return preview

    workspace = plan_stack(deployment, "workspace")
    # An apply that was killed leaves a workspace that the guard knows, and Terraform does not.
    is_gone = not (generation and not generation.has_job and azure.resources.existing(azure.names))
    if has_history and workspace.creates(WORKSPACE) and is_gone and not may_rebuild:
        preview.held_back = TORN_DOWN
        return preview
    preview.plans["workspace"] = workspace
    if not (workspace.creates(WORKSPACE) or new):
        outputs = deployment.stack("workspace").outputs()
        url = generation.workspace_url if generation else None
        preview.is_recorded = url == outputs["workspace_url"]
        # Otherwise its plan may fail, and must not keep the workspace from being guarded.
        if preview.is_recorded and generation and generation.has_job:
            preview.plans["catalog"] = plan_catalog(deployment, outputs)
    return preview


def plan_stack(
    deployment: Deployment, name: str, key: str | None = None, **variables: object
) -> Plan:
    deployment.report(f"Planning {name}")
    (stack := deployment.stack(name)).connect(key)
    return plan_keeping_data(stack, **variables)


def plan_catalog(deployment: Deployment, workspace: Outputs, **more: object) -> Plan:
    key, url = catalog_state_key(workspace), workspace["workspace_url"]
    return plan_stack(deployment, "catalog", key, workspace_url=url, **more)


def plan_keeping_data(stack: Stack, **variables: object) -> Plan:
    plan = stack.plan(**variables)
    require_data_kept(plan, stack.by_hand)
    return plan


def _plan_locally(deployment: Deployment, name: str) -> Plan:
    deployment.report(f"Planning {name}")
    with (stack := deployment.stack(name)).locally():
        return plan_keeping_data(stack)
