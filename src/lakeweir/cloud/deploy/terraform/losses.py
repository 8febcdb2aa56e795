"""What a plan would destroy, and which of that no deployment may."""

import shlex

from lakeweir.cloud.deploy.terraform.plan import WORKSPACE, Plan, Resource
from lakeweir.cloud.deploy.terraform.remedies import UNTAINT
from lakeweir.core.errors import UsageError

_HOLD_DATA = (
    WORKSPACE,
    "azurerm_resource_group",
    "azurerm_storage_account",
    "azurerm_storage_container",
    "databricks_catalog",
    "databricks_schema",
)


def losses(plan: Plan | None) -> set[str]:
    return {each.address for each in plan.resources if each.is_lost} if plan else set()


def require_data_kept(plan: Plan, terraform: str) -> None:
    """`terraform` is how an operator calls it on this plan's state."""
    for resource in plan.resources:
        if resource.is_lost and resource.type in _HOLD_DATA:
            cause = f" because of {', '.join(resource.changed)}" if resource.changed else ""
            raise UsageError(
                f"The plan for {plan.stack} would {resource.action} {resource.address}{cause}, "
                f"and lose what it holds. The plan is in {plan.file}. "
                + _advice(resource, terraform)
            )


def _advice(resource: Resource, terraform: str) -> str:
    if resource.is_tainted:
        untaint = UNTAINT.format(terraform=terraform, address=shlex.quote(resource.address))
        return f"A deployment has left it half made. {untaint}"
    if "sku" in resource.changed:
        return "If the trial was upgraded, set `trial: false` in weir.yml."
    return "Undo that change."
