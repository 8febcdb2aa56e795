"""Explains a plan that would lose data, and the errors that deploying again does not fix."""

import shlex

from lakeweir.cloud.deploy.terraform.plan import WORKSPACE, Plan, Resource
from lakeweir.core.errors import ServiceError, UsageError

_HOLD_DATA = (
    WORKSPACE,
    "azurerm_resource_group",
    "azurerm_storage_account",
    "azurerm_storage_container",
    "databricks_catalog",
    "databricks_schema",
)
_UNTAINT = "Keep it, and the next deployment finishes it:\n  {terraform} untaint {address}"
"""Advice for a tainted resource: one that Terraform left half made, and now wants to replace."""

_REMEDIES = {
    "Error acquiring the state lock": (
        "Another deployment is under way, or one was killed. Once you are sure that none is "
        "running, free the state with the ID above:\n  {terraform} force-unlock ID"
    ),
    "needs to be imported": (
        "A deployment that was killed may have made it, and not recorded it. Adopt it first:\n"
        "  {terraform} import -var-file=../../envs/{environment}/{stack}.tfvars ADDRESS ID"
    ),
    "Instance cannot be destroyed": (
        "Undo the change that asks for that. But if {plan} calls it tainted, a deployment has "
        f"left it half made. {_UNTAINT}"
    ),
    "ScopeLocked": (
        "The lake's lock keeps it. An Owner deletes the lock first, and deploying puts it back:\n"
        "  az lock delete --name keep-the-lake --resource-group {lake} --resource {lake} "
        "--resource-type Microsoft.Storage/storageAccounts"
    ),
    "on Metastore": (
        "This login lacks that right on the metastore. `weir doctor` prints the statement with "
        "which an account admin gives it."
    ),
    "Only one system topic is allowed per source": (
        "Another service, such as Defender for Storage, has made the lake's event topic first. "
        "If whoever runs that service agrees, delete the topic by the ID above:\n"
        "  az eventgrid system-topic delete --ids ID"
    ),
}


def remedies_for(error: ServiceError, **words: object) -> str:
    message = " ".join(str(error).split())  # Terraform wraps its lines.
    due = (remedy for sign, remedy in _REMEDIES.items() if sign in message)
    return "".join(f"\n{remedy.format(address='ADDRESS', **words)}\n" for remedy in due)


def require_data_kept(plan: Plan, terraform: str) -> None:
    """Fail if the plan would lose data. `terraform` is the command that reaches its state."""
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
        untaint = _UNTAINT.format(terraform=terraform, address=shlex.quote(resource.address))
        return f"A deployment has left it half made. {untaint}"
    if "sku" in resource.changed:
        return "If the trial was upgraded, set `trial: false` in weir.yml."
    return "Undo that change."
