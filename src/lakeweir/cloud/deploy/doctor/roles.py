"""Checks that this login may deploy, and may use what it has deployed."""

from collections.abc import Iterator

from lakeweir.cloud.deploy.azure import Azure
from lakeweir.cloud.deploy.doctor.findings import Finding, failed, passed, unchecked
from lakeweir.core.ports import RefusedError

_GIVE_ROLES = "Microsoft.Authorization/roleAssignments/write"
_FIRST_DEPLOYMENT = (
    "Microsoft.Resources/subscriptions/resourceGroups/write",
    "Microsoft.Storage/register/action",
    "Microsoft.Consumption/budgets/write",
    "Microsoft.Authorization/roleDefinitions/write",
    "Microsoft.Authorization/locks/write",
    _GIVE_ROLES,
)
_FOUNDATION = ("Microsoft.Storage/storageAccounts/write", "Microsoft.Web/sites/write", _GIVE_ROLES)
_WORKSPACE = (
    "Microsoft.Databricks/workspaces/write",
    "Microsoft.Network/virtualNetworks/write",
    _GIVE_ROLES,
)
_BLOBS = "Microsoft.Storage/storageAccounts/blobServices/containers/blobs"
_USE_BLOBS = (f"{_BLOBS}/read", f"{_BLOBS}/write", f"{_BLOBS}/delete")


def check_roles(azure: Azure) -> Finding:
    """Check the login's Azure roles: Owner for the first deployment, and fewer after that."""
    try:
        has_lake = azure.settings.storage and azure.has_lake
        return _for_later_deployments(azure) if has_lake else _for_the_first(azure)
    except RefusedError as refusal:
        return failed(str(refusal), azure.to_grant("Owner", azure.subscription.scope))


def check_data_access(azure: Azure) -> Finding:
    if not (containers := dict(_containers(azure))):
        return unchecked("There is no storage yet. The first deployment gives its login the role.")
    closed = {
        name: scope
        for name, scope in containers.items()
        if azure.subscription.lacks(scope, _USE_BLOBS, on_data=True)
    }
    if closed:
        fix = (azure.to_grant("Storage Blob Data Contributor", each) for each in closed.values())
        return failed(f"This login may not read and write {', '.join(closed)}.", *fix)
    return passed(f"This login may read and write {', '.join(containers)}.")


def _for_the_first(azure: Azure) -> Finding:
    scope = azure.subscription.scope
    if lacking := azure.subscription.lacks(scope, _FIRST_DEPLOYMENT):
        detail = f"The first deployment takes an Owner. This login lacks {', '.join(lacking)}."
        return failed(detail, azure.to_grant("Owner", scope))
    return passed("This login may make the first deployment.")


def _for_later_deployments(azure: Azure) -> Finding:
    needs = {azure.names.foundation_group: _FOUNDATION, azure.names.workspace_group: _WORKSPACE}
    details, fix = [], []
    for group, actions in needs.items():
        if lacking := azure.subscription.lacks(azure.group(group), actions):
            details.append(f"In {group} this login lacks {', '.join(lacking)}.")
            fix += [azure.to_grant(_role_for(each), azure.group(group)) for each in lacking]
    if details:
        return failed(" ".join(details), *dict.fromkeys(fix))
    return passed("This login may deploy. A change to the budget or to bootstrap takes an Owner.")


def _role_for(action: str) -> str:
    return "Role Based Access Control Administrator" if action == _GIVE_ROLES else "Contributor"


def _containers(azure: Azure) -> Iterator[tuple[str, str]]:
    def scope(group: str, account: str, container: str) -> tuple[str, str]:
        path = f"Microsoft.Storage/storageAccounts/{account}/blobServices/default/containers"
        return container, f"{azure.group(group)}/providers/{path}/{container}"

    names = azure.names
    if azure.has_state:
        yield scope(names.state_group, names.state_account, "tfstate")
    if azure.has_lake:
        yield from (scope(names.foundation_group, names.storage, c) for c in ("landing", "lake"))
