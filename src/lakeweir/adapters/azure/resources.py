"""Reading and deleting a workspace and its network resources, through Azure Resource Manager."""

from contextlib import AbstractContextManager
from datetime import datetime, timedelta
from typing import Any

from azure.core.credentials import TokenCredential
from azure.core.exceptions import ResourceNotFoundError

from lakeweir.adapters.azure import management
from lakeweir.core.errors import ServiceError
from lakeweir.guard.generation import Generation
from lakeweir.guard.ports import Presence, Workspace
from lakeweir.project.settings.names import Names

_DATABRICKS = "2026-01-01"
_DELETABLE = {
    "microsoft.databricks/workspaces": _DATABRICKS,
    "microsoft.network/natgateways": "2024-05-01",
    "microsoft.network/publicipaddresses": "2024-05-01",
}
_READABLE = _DELETABLE | {
    "microsoft.network/virtualnetworks/subnets": "2024-05-01",
    "microsoft.storage/storageaccounts": "2025-08-01",
}
_TRIAL = timedelta(days=14)


class ResourceManager:
    def __init__(self, credential: TokenCredential, subscription: str, endpoint: str) -> None:
        self._client = management.resource_client(credential, subscription, endpoint)
        self._subscription, self._resources = subscription, self._client.resources

    def is_trial(self, workspace_id: str) -> bool:
        with _failures("read", workspace_id):
            return _is_trial(self._workspace(workspace_id))

    def trial_end(self, workspace_id: str) -> datetime | None:
        with _failures("read", workspace_id):
            if not _is_trial(workspace := self._workspace(workspace_id)):
                return None
            return datetime.fromisoformat(workspace["properties"]["createdDateTime"]) + _TRIAL

    def workspaces_in(self, group: str) -> list[Workspace]:
        path = self._path(group, "Microsoft.Databricks/workspaces")
        with _failures("read", path):
            return [
                Workspace(each["id"], _host(each), is_deleting=_state(each) == "Deleting")
                for each in management.listed(self._client, f"{path}?api-version={_DATABRICKS}")
            ]

    def existing(self, names: Names) -> Generation | None:
        """Find the workspace stack's resources by name. The result has no number or job."""

        def if_there(kind: str, name: str) -> str | None:
            path = self._path(names.workspace_group, f"{kind}/{name}")
            return path if self.presence(path) == "present" else None

        if not (workspace_id := if_there("Microsoft.Databricks/workspaces", names.workspace)):
            return None
        with _failures("read", workspace_id):
            if not (host := _host(workspace := self._workspace(workspace_id))):
                return None
            return Generation(
                number=0,
                workspace_id=workspace_id,
                workspace_url=f"https://{host}",
                managed_resource_group_id=workspace["properties"].get("managedResourceGroupId"),
                nat_gateway_id=if_there("Microsoft.Network/natGateways", names.nat),
                public_ip_id=if_there("Microsoft.Network/publicIPAddresses", names.nat),
                trial_ends_at=self.trial_end(workspace_id),
            )

    def has_storage_account(self, group: str, name: str) -> bool:
        account = self._path(group, f"Microsoft.Storage/storageAccounts/{name}")
        return self.presence(account) != "gone"

    def presence(self, resource_id: str) -> Presence:
        with _failures("read", resource_id):
            if (resource := self._read(resource_id)) is None:
                return "gone"
            return "deleting" if _state(resource) == "Deleting" else "present"

    def detach(self, nat_gateway_id: str) -> bool:
        """Detach the gateway from one subnet, as Azure takes no more at once. True if done."""
        needs = "to read the gateway, to read and write its subnets, and to join what they link to"
        with management.failures(f"detach {nat_gateway_id}", needs=needs):
            subnets = {name: self._read(name) or {} for name in self._subnets(nat_gateway_id)}
            if not subnets:
                return True
            if any(_state(subnet) == "Updating" for subnet in subnets.values()):
                return False
            for name, subnet in subnets.items():
                gateway = subnet.get("properties", {}).pop("natGateway", None)
                if gateway and gateway["id"].lower() == nat_gateway_id.lower():
                    self._replace(name, subnet)
                    break
            return not self._subnets(nat_gateway_id)

    def delete(self, resource_id: str) -> None:
        with _failures("delete", resource_id):
            try:
                self._resources.begin_delete_by_id(
                    **self._address(resource_id, _DELETABLE), polling=False
                )
            except ResourceNotFoundError as error:
                management.raise_unless_gone(error)

    def _path(self, group: str, rest: str) -> str:
        return f"/subscriptions/{self._subscription}/resourceGroups/{group}/providers/{rest}"

    def _workspace(self, workspace_id: str) -> dict[str, Any]:
        if (workspace := self._read(workspace_id)) is None:
            raise ServiceError(f"The workspace {workspace_id} does not exist.")
        return workspace

    def _subnets(self, nat_gateway_id: str) -> list[str]:
        gateway = self._read(nat_gateway_id)
        return [s["id"] for s in gateway["properties"].get("subnets") or []] if gateway else []

    def _replace(self, subnet_id: str, subnet: dict[str, Any]) -> None:
        """Write a whole subnet back, unless it has changed since. A PUT removes what it omits."""
        self._resources.begin_create_or_update_by_id(
            **self._address(subnet_id, _READABLE),
            parameters=subnet,
            headers={"If-Match": subnet["etag"]},
            polling=False,
        )

    def _read(self, resource_id: str) -> dict[str, Any] | None:
        try:
            return self._resources.get_by_id(**self._address(resource_id, _READABLE)).as_dict()
        except ResourceNotFoundError as error:
            management.raise_unless_gone(error)
            return None

    def _address(self, resource_id: str, versions: dict[str, str]) -> dict[str, Any]:
        """Return the SDK's arguments for a resource id. Refuse any other type or subscription."""
        match resource_id.lower().split("/"):
            case ["", "subscriptions", owner, "resourcegroups", _, "providers", provider, *path]:
                version = versions.get("/".join([provider, *path[::2]]))
                is_whole = len(path) % 2 == 0 and all(path) and "?" not in resource_id
                if version and is_whole and owner == self._subscription.lower():
                    return {"resource_id": resource_id.removeprefix("/"), "api_version": version}
        raise ServiceError(
            f"{resource_id} is not a workspace, NAT gateway or public IP "
            f"of the subscription {self._subscription}."
        )


def _failures(verb: str, resource_id: str) -> AbstractContextManager[None]:
    return management.failures(f"{verb} {resource_id}", needs=f"a role that may {verb} it")


def _state(resource: dict[str, Any]) -> Any:
    return resource.get("properties", {}).get("provisioningState")


def _is_trial(workspace: dict[str, Any]) -> bool:
    return str(workspace["sku"]["name"]).lower() == "trial"


def _host(workspace: dict[str, Any]) -> str:
    return str(workspace.get("properties", {}).get("workspaceUrl") or "")
