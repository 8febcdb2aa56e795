"""Rights that start compute which no API lists: to run notebooks, and predictive optimization."""

from collections.abc import Iterator
from contextlib import suppress

from databricks.sdk import WorkspaceClient
from databricks.sdk.errors import PermissionDenied
from databricks.sdk.service.catalog import EnablePredictiveOptimization, Privilege
from databricks.sdk.service.iam import Group, Patch, PatchOp, PatchSchema, User

from lakeweir.adapters.databricks.compute.calls import get, listed
from lakeweir.adapters.databricks.compute.definitions import Json
from lakeweir.adapters.databricks.compute.panel import Panel
from lakeweir.core.ports import RefusedError
from lakeweir.guard.ports import Compute, Controls, Kind

_ENTITLEMENT = "workspace-access"
"""No public API finds the default interactive compute, whose permissions would be narrower."""
_PATCH = [PatchSchema.URN_IETF_PARAMS_SCIM_API_MESSAGES_2_0_PATCH_OP]


def holders(client: WorkspaceClient) -> Iterator[Compute]:
    """Yield who may start notebooks, except admins and service principals such as the guard."""
    for group in client.groups.list(attributes="id,displayName,entitlements,groups"):
        if group.display_name != "admins" and _is_entitled(group) and not _is_admin(group):
            yield Compute(Kind.ACCESS, f"groups/{group.id}", f"of the group {group.display_name}")
    for user in client.users.list(attributes="id,userName,entitlements,groups"):
        if _is_entitled(user) and not _is_admin(user):
            yield Compute(Kind.ACCESS, f"users/{user.id}", f"of {user.user_name}")


def _is_entitled(holder: Group | User) -> bool:
    return any(each.value == _ENTITLEMENT for each in holder.entitlements or [])


def _is_admin(holder: Group | User) -> bool:
    return any(group.display == "admins" for group in holder.groups or [])


class Access(Panel):
    def __init__(self, client: WorkspaceClient, thing_id: str) -> None:
        holders, _, self._id = thing_id.partition("/")
        self._api = client.groups if holders == "groups" else client.users
        self._is_held = _is_entitled(self._api.get(self._id))

    def controls(self) -> Controls:
        return {_ENTITLEMENT: self._is_held}

    def change(self, changes: Controls) -> None:
        if _ENTITLEMENT in changes:
            give = Patch(PatchOp.ADD, "entitlements", [{"value": _ENTITLEMENT}])
            take = Patch(PatchOp.REMOVE, f'entitlements[value eq "{_ENTITLEMENT}"]')
            patch = give if changes[_ENTITLEMENT] else take
            self._api.patch(self._id, operations=[patch], schemas=_PATCH)


def optimized_catalogs(client: WorkspaceClient) -> Iterator[Compute]:
    """Yield the optimized catalogs that this login may change, and no other workspace shares."""
    for catalog in listed(client, "unity-catalog/catalogs", "catalogs", "2.1"):
        is_on = catalog.get("effective_predictive_optimization_flag", {}).get("value") == "ENABLE"
        if is_on and catalog.get("isolation_mode") == "ISOLATED" and _may_change(client, catalog):
            yield Compute(Kind.CATALOG, catalog["name"], catalog["name"])


def _may_change(client: WorkspaceClient, catalog: Json) -> bool:
    """Whether this login owns or manages it. The admins own the workspace's via a hidden group."""
    me, name = client.current_user.me(), catalog["name"]
    names, owner = {me.user_name, *(g.display for g in me.groups or [])}, catalog.get("owner", "")
    if owner in names or owner.startswith(f"_workspace_admins_{name}"):
        return True
    with suppress(PermissionDenied):
        granted = client.grants.get_effective("catalog", name, principal=me.user_name)
        held = (p for each in granted.privilege_assignments or [] for p in each.privileges or [])
        return any(each.privilege == Privilege.MANAGE for each in held)
    return False


class Catalog(Panel):
    """A catalog's predictive optimization. Whoever resumes may lack the right, and is told so."""

    def __init__(self, client: WorkspaceClient, name: str) -> None:
        super().__init__(client, name)
        self._setting = "DISABLE"
        with suppress(PermissionDenied):
            catalog = get(client, f"/api/2.1/unity-catalog/catalogs/{name}")
            self._setting = catalog.get("enable_predictive_optimization", "INHERIT")

    def controls(self) -> Controls:
        return {"predictive_optimization": self._setting}

    def change(self, changes: Controls) -> None:
        if changes:
            setting = EnablePredictiveOptimization(changes["predictive_optimization"])
            try:
                self._client.catalogs.update(self._id, enable_predictive_optimization=setting)
            except PermissionDenied as error:
                raise RefusedError(f"Databricks refused to change it: {error}") from error
