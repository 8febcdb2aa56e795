"""Setting up a workspace in a deployment: adding admins, and reclaiming its catalog objects."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from databricks.sdk import WorkspaceClient
from databricks.sdk.errors import NotFound, PermissionDenied
from databricks.sdk.service.catalog import (
    CatalogInfo,
    CredentialInfo,
    ExternalLocationInfo,
    StorageCredentialInfo,
    WorkspaceBinding,
    WorkspaceBindingBindingType,
)
from databricks.sdk.service.iam import Patch, PatchOp, ServicePrincipal
from databricks.sdk.service.sql import State

from lakeweir.adapters.databricks.compute import rights
from lakeweir.adapters.databricks.compute.calls import SCIM_PATCH, get, send
from lakeweir.adapters.databricks.compute.definitions import warehouse_settings
from lakeweir.adapters.databricks.compute.permissions import Permissions
from lakeweir.adapters.databricks.errors import workspace_failures
from lakeweir.core.errors import ServiceError, UsageError
from lakeweir.core.ports import RefusedError

_ADMINS = "admins"
_ENTITLEMENTS = ("workspace-access", "databricks-sql-access")
_STARTERS = ("Starter Warehouse", "Serverless Starter Warehouse")
_SMALLEST = {"cluster_size": "2X-Small", "min_num_clusters": 1, "max_num_clusters": 1}

_Bindable = CatalogInfo | CredentialInfo | ExternalLocationInfo | StorageCredentialInfo


@dataclass(frozen=True)
class Administration:
    client: WorkspaceClient

    def make_admin(self, application_id: str, name: str) -> None:
        """Make a service principal a workspace admin. It is safe to repeat."""
        with workspace_failures(f"make {name} an admin"):
            principal = self._principal(application_id) or self.client.service_principals.create(
                application_id=application_id, display_name=name, active=True
            )
            if changes := list(_lacking(principal)):
                self.client.service_principals.patch(
                    str(principal.id), operations=changes, schemas=SCIM_PATCH
                )
            if not rights.is_admin(principal):
                joining = Patch(PatchOp.ADD, "members", [{"value": principal.id}])
                self.client.groups.patch(self._admins(), operations=[joining], schemas=SCIM_PATCH)

    def is_admin(self, application_id: str) -> bool:
        with workspace_failures("list its service principals"):
            principal = self._principal(application_id)
            if principal and rights.is_admin(principal):
                return not any(_lacking(principal))
            if not rights.is_admin(self.client.current_user.me()):
                raise ServiceError("Only a workspace admin is shown who the others are.")
        return False

    def confine_starter_warehouse(self) -> None:
        """Shrink the default Starter Warehouse, and remove the grants that let anyone start it."""
        with workspace_failures("confine the Starter Warehouse"):
            for each in self.client.warehouses.list():
                if each.name in _STARTERS and each.state != State.DELETED:
                    Permissions(self.client, "warehouses", str(each.id)).set([])
                    self._make_small(str(each.id))

    def reclaim(self, resource_type: str, name: str) -> bool:
        """Bind an object of the catalog stack to this workspace. Return whether it exists.

        A schema is out of reach until its catalog has been reclaimed.
        """
        kind = resource_type.removeprefix("databricks_")
        described = f"{kind.replace('_', ' ')} {name}"
        with workspace_failures(f"reclaim the {described}"):
            try:
                if kind == "schema":
                    self.client.schemas.get(name)
                    return True
                found = self._find(kind, name)
            except NotFound:
                return False
            except PermissionDenied as error:
                raise RefusedError(
                    f"The {described} exists, and is not yours to manage: {error} Let whoever "
                    "first deployed this environment do it, or get MANAGE on it from a metastore "
                    "admin."
                ) from error
            _require_own(found, described)
            if found.isolation_mode and found.isolation_mode.value.endswith("ISOLATED"):
                self._bind(kind, name)
        return True

    def warehouses(self) -> dict[str, str]:
        """Return the warehouses' names, by id."""
        with workspace_failures("list its warehouses"):
            going = (State.DELETING, State.DELETED)
            listed = self.client.warehouses.list()
            return {str(each.id): str(each.name) for each in listed if each.state not in going}

    def _make_small(self, warehouse_id: str) -> None:
        path = f"/api/2.0/sql/warehouses/{warehouse_id}"
        settings = warehouse_settings(get(self.client, path))
        soonest = 1 if settings.get("enable_serverless_compute") else 10  # The least allowed.
        if (small := settings | _SMALLEST | {"auto_stop_mins": soonest}) != settings:
            try:
                send(self.client, "POST", f"{path}/edit", small)
            finally:  # An edit starts it.
                self.client.warehouses.stop(warehouse_id)

    def _principal(self, application_id: str) -> ServicePrincipal | None:
        found = self.client.service_principals.list(filter=f'applicationId eq "{application_id}"')
        return next(iter(found), None)

    def _admins(self) -> str:
        for group in self.client.groups.list(filter=f'displayName eq "{_ADMINS}"'):
            return str(group.id)
        raise ServiceError(f"The workspace shows no group `{_ADMINS}`. Are you in it yourself?")

    def _find(self, kind: str, name: str) -> _Bindable:
        """Find a Unity Catalog object by name, even if it is bound to another workspace."""
        client = self.client
        calls: dict[str, tuple[Callable[..., Iterable[_Bindable]], Callable[[str], _Bindable]]] = {
            "catalog": (client.catalogs.list, client.catalogs.get),
            "credential": (client.credentials.list_credentials, client.credentials.get_credential),
            "external_location": (client.external_locations.list, client.external_locations.get),
            "storage_credential": (client.storage_credentials.list, client.storage_credentials.get),
        }
        list_all, get_one = calls[kind]
        listed = (each for each in list_all(include_unbound=True) if each.name == name)
        return next(listed, None) or get_one(name)

    def _bind(self, kind: str, name: str) -> None:
        here = self.client.metastores.current().workspace_id
        binding = WorkspaceBinding(here, WorkspaceBindingBindingType.BINDING_TYPE_READ_WRITE)
        self.client.workspace_bindings.update_bindings(kind, name, add=[binding])


def _lacking(principal: ServicePrincipal) -> Iterator[Patch]:
    if principal.active is False:
        yield Patch(PatchOp.REPLACE, "active", [{"value": "true"}])
    held = {entitlement.value for entitlement in principal.entitlements or ()}
    if missing := [{"value": name} for name in _ENTITLEMENTS if name not in held]:
        yield Patch(PatchOp.ADD, "entitlements", missing)


def _require_own(found: _Bindable, described: str) -> None:
    """Raise unless a Unity Catalog object points to this environment's lake.

    But the stack starts each name with its lake's, and no two environments have the same lake.
    """
    lake, target = str(found.name).partition("_")[0], _target(found)
    ours = rf"abfss://[^@/]+@{lake}\.dfs\.|/subscriptions/[^/]+/resourceGroups/{lake}/"
    if not re.match(ours, target or "", re.IGNORECASE):
        raise UsageError(
            f"The {described} belongs to something else: it leads to {target or 'no storage'}, "
            f"and not to the lake {lake}. Ask its owner, {found.owner}, to rename it."
        )


def _target(found: _Bindable) -> str | None:
    """Return where a Unity Catalog object points: a storage path, or an access connector's id."""
    if isinstance(found, CatalogInfo):
        return found.storage_root
    if isinstance(found, ExternalLocationInfo):
        return found.url
    identity = found.azure_managed_identity
    return identity.access_connector_id if identity else None
