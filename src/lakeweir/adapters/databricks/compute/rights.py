"""Listing who may start notebooks, and the catalogs that have predictive optimization on."""

from collections.abc import Iterator
from contextlib import suppress

from databricks.sdk import WorkspaceClient
from databricks.sdk.errors import PermissionDenied
from databricks.sdk.service.catalog import Privilege
from databricks.sdk.service.iam import Group, ServicePrincipal, User

from lakeweir.adapters.databricks.compute.calls import listed
from lakeweir.adapters.databricks.compute.definitions import Json
from lakeweir.guard.ports import Compute, Kind

ENTITLEMENT = "workspace-access"
"""The entitlement that lets a user start notebooks. No public API offers a narrower right."""


def holders(client: WorkspaceClient) -> Iterator[Compute]:
    """Yield the groups and users who may start notebooks, except admins and service principals."""
    for group in client.groups.list(attributes="id,displayName,entitlements,groups"):
        if group.display_name != "admins" and is_entitled(group) and not is_admin(group):
            yield Compute(Kind.ACCESS, f"groups/{group.id}", f"of the group {group.display_name}")
    for user in client.users.list(attributes="id,userName,entitlements,groups"):
        if is_entitled(user) and not is_admin(user):
            yield Compute(Kind.ACCESS, f"users/{user.id}", f"of {user.user_name}")


def is_entitled(holder: Group | User) -> bool:
    return any(each.value == ENTITLEMENT for each in holder.entitlements or [])


def is_admin(holder: Group | User | ServicePrincipal) -> bool:
    return any(group.display == "admins" for group in holder.groups or [])


def optimized_catalogs(client: WorkspaceClient) -> Iterator[Compute]:
    """Yield this workspace's own catalogs whose predictive optimization this login can turn off."""
    for catalog in listed(client, "unity-catalog/catalogs", "catalogs", "2.1"):
        is_on = catalog.get("effective_predictive_optimization_flag", {}).get("value") == "ENABLE"
        if is_on and catalog.get("isolation_mode") == "ISOLATED" and _may_change(client, catalog):
            yield Compute(Kind.CATALOG, catalog["name"], catalog["name"])


def _may_change(client: WorkspaceClient, catalog: Json) -> bool:
    """Whether this login owns the catalog, perhaps through a group, or has MANAGE on it."""
    me, name = client.current_user.me(), catalog["name"]
    names, owner = {me.user_name, *(g.display for g in me.groups or [])}, catalog.get("owner", "")
    if owner in names or owner.startswith(f"_workspace_admins_{name}"):
        return True
    with suppress(PermissionDenied):
        granted = client.grants.get_effective("catalog", name, principal=me.user_name)
        held = (p for each in granted.privilege_assignments or [] for p in each.privileges or [])
        return any(each.privilege == Privilege.MANAGE for each in held)
    return False
