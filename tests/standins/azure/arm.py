"""Azure Resource Manager, with a workspace behind a NAT gateway."""

from tests.standins.azure.management import SUBSCRIPTION, require_subscription
from tests.standins.rest import RefusedError, Reply

GROUP = f"/subscriptions/{SUBSCRIPTION}/resourceGroups/weir-dev"
WORKSPACE = f"{GROUP}/providers/Microsoft.Databricks/workspaces/weir"
GATEWAY = f"{GROUP}/providers/Microsoft.Network/natGateways/weir"
PUBLIC_IP = f"{GROUP}/providers/Microsoft.Network/publicIPAddresses/weir"
NETWORK = f"{GROUP}/providers/Microsoft.Network/virtualNetworks/weir"
SUBNETS = [f"{NETWORK}/subnets/host", f"{NETWORK}/subnets/container"]
LAKE = f"{GROUP}/providers/Microsoft.Storage/storageAccounts/lake"
HOST = "adb-1111222233334444.4.azuredatabricks.net"

_RESOURCE = "(?i)(?!.*/permissions$)(/subscriptions/([^/]+)/resourceGroups/[^/]+(?:/.+)?)"
_WORKSPACES = (
    "(?i)(/subscriptions/([^/]+)/resourceGroups/[^/]+/providers/Microsoft.Databricks/workspaces)"
)
_VERSIONS = {
    "microsoft.databricks": "2026-01-01",
    "microsoft.logic": "2019-05-01",
    "microsoft.network": "2024-05-01",
    "microsoft.storage": "2025-08-01",
}


class Arm:
    def __init__(self, server, sku="trial"):
        self.resources = {}
        """By id, in lower case."""
        self.deletes = []
        """The id in every DELETE, even in one that was refused."""
        self.is_slow_to_detach = False
        """Then a subnet stays Updating, and attached, until `finish`."""
        self._changes = {}
        server.route("GET", _WORKSPACES, self._list)
        server.route("GET", _RESOURCE, self._get)
        server.route("PUT", _RESOURCE, self._put)
        server.route("DELETE", _RESOURCE, self._delete)
        self.add(LAKE)
        self.build(sku)

    def build(self, sku="trial"):
        """As Terraform would, also after a teardown."""
        self.add_workspace(WORKSPACE, sku=sku)
        self.add(PUBLIC_IP)
        self.add(GATEWAY, publicIpAddresses=[{"id": PUBLIC_IP}])
        delegation = {"serviceName": "Microsoft.Databricks/workspaces"}
        security = f"{GROUP}/providers/Microsoft.Network/networkSecurityGroups/weir"
        for number, subnet in enumerate(SUBNETS):
            self.add(
                subnet,
                addressPrefix=f"10.0.{number}.0/24",
                natGateway={"id": GATEWAY},
                networkSecurityGroup={"id": security},
                delegations=[{"name": "databricks", "properties": delegation}],
                defaultOutboundAccess=False,
            )

    def add(self, resource_id, **properties):
        self.resources[resource_id.lower()] = {
            "id": resource_id,
            "name": resource_id.rpartition("/")[2],
            "etag": 'W/"1"',
            "properties": properties | {"provisioningState": "Succeeded"},
        }

    def add_workspace(self, workspace_id, host=HOST, sku="premium"):
        self.add(workspace_id, workspaceUrl=host, createdDateTime="2026-06-01T09:30:00.1234567Z")
        self.set_sku(sku, workspace_id)

    def set_sku(self, sku, workspace_id=WORKSPACE):
        self.resources[workspace_id.lower()]["sku"] = {"name": sku}

    def has(self, resource_id):
        return resource_id.lower() in self.resources

    def properties(self, resource_id):
        return self.resources[resource_id.lower()]["properties"]

    def finish(self, *, failing=False):
        """Ends every deletion and change that is under way."""
        for key, resource in list(self.resources.items()):
            state = resource["properties"]["provisioningState"]
            if state in ("Deleting", "Updating") and failing:
                resource["properties"]["provisioningState"] = "Failed"
            elif state == "Deleting":
                del self.resources[key]
            elif state == "Updating":
                resource["properties"] = self._changes.pop(key)

    def _get(self, request, resource_id, subscription):
        request.only(required=["api-version"])
        resource = self._find(request, resource_id, subscription)
        subnets = [{"id": subnet["id"]} for subnet in self._linked_to(resource_id, "natGateway")]
        return resource | {"properties": resource["properties"] | _if_any(subnets=subnets)}

    def _list(self, request, path, subscription):
        """One on each page."""
        fields = request.only(required=["api-version"], optional=["$skiptoken"])
        self._require_group(request, path, subscription)
        found = [r for key, r in self.resources.items() if key.rpartition("/")[0] == path.lower()]
        page = int(fields.get("$skiptoken", 0))
        link = f"https://{request.headers['host']}{path}?api-version={fields['api-version']}"
        more = {"nextLink": f"{link}&%24skiptoken={page + 1}"} if found[page + 1 :] else {}
        return {"value": found[page : page + 1]} | more

    def _put(self, request, resource_id, subscription):
        fields = request.only(
            required=["api-version", "properties"], optional=["id", "name", "etag", "type"]
        )
        subnet = self._find(request, resource_id, subscription)
        if request.headers.get("if-match", subnet["etag"]) != subnet["etag"]:
            raise RefusedError(412, "PreconditionFailed", "The subnet has changed.")
        if any(r["properties"]["provisioningState"] == "Updating" for r in self.resources.values()):
            raise RefusedError(409, "AnotherOperationInProgress", "The network is being changed.")
        subnet["etag"] = subnet["etag"].removesuffix('"') + '1"'
        replaced = fields["properties"] | {"provisioningState": "Succeeded"}
        if self.is_slow_to_detach:
            self._changes[resource_id.lower()] = replaced
            replaced = subnet["properties"] | {"provisioningState": "Updating"}
        subnet["properties"] = replaced
        return subnet

    def _delete(self, request, resource_id, subscription):
        self.deletes.append(resource_id)
        request.only(required=["api-version"])  # And so never forceDeletion.
        try:
            resource = self._find(request, resource_id, subscription)
        except RefusedError as refusal:
            if refusal.code != "ResourceNotFound":
                raise
            return Reply(b"", 204)
        if self._linked_to(resource_id, "natGateway"):
            raise RefusedError(400, "CannotDeleteNatGatewayAssociatedToSubnet", "It is attached.")
        if self._linked_to(resource_id, "publicIpAddresses"):
            raise RefusedError(400, "PublicIPAddressCannotBeDeleted", "It is in use.")
        resource["properties"]["provisioningState"] = "Deleting"
        progress = f"https://{request.headers['host']}/operations/1"
        return Reply(b"", 202, {"Location": progress, "Retry-After": 0})

    def _find(self, request, resource_id, subscription):
        self._require_group(request, resource_id, subscription)
        if not self.has(resource_id):
            raise RefusedError(404, "ResourceNotFound", f"{resource_id} was not found.")
        return self.resources[resource_id.lower()]

    def _require_group(self, request, resource_id, subscription):
        require_subscription(subscription)
        key, version = resource_id.lower(), request.fields["api-version"]
        if not any(known.split("/")[4] == key.split("/")[4] for known in self.resources):
            raise RefusedError(404, "ResourceGroupNotFound", "The group could not be found.")
        if _VERSIONS.get(key.partition("/providers/")[2].partition("/")[0], version) != version:
            raise RefusedError(400, "NoRegisteredProviderFound", f"No API version {version}.")

    def _linked_to(self, resource_id, field):
        def links(resource):
            found = resource["properties"].get(field, [])
            return [link["id"].lower() for link in (found if isinstance(found, list) else [found])]

        return [r for r in self.resources.values() if resource_id.lower() in links(r)]


def _if_any(**lists):
    """Azure leaves an empty list out."""
    return {name: items for name, items in lists.items() if items}
