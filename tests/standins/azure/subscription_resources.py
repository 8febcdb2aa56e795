"""A subscription's resources, and the rules between them."""

import threading
from copy import deepcopy
from datetime import UTC, datetime
from itertools import count

from tests.standins.azure.subscription_kinds import BUILT_IN_ROLES, as_stored, born_with, kind_of
from tests.standins.rest import RefusedError

_GROUP = "microsoft.resources/resourcegroups"
_WORKSPACE = "microsoft.databricks/workspaces"
_NETWORK = "microsoft.network/virtualnetworks"
_SUBNET = f"{_NETWORK}/subnets"
_GATEWAY = "microsoft.network/natgateways"
_ROLE = "microsoft.authorization/roledefinitions"
_ASSIGNMENT = "microsoft.authorization/roleassignments"
_LOCK = "microsoft.authorization/locks"
_FIRST_WORKSPACE = 1111222233330001


class Resources:
    def __init__(self, url):
        self.workspace_host = lambda number: f"adb-{number}.1.databricks.invalid"
        """Called once for each new workspace, with its numeric id as a string."""
        self.clock = lambda: datetime.now(UTC)
        self._url, self._lock = url, threading.RLock()
        self._stored = {_key(role["id"]): role for role in BUILT_IN_ROLES}
        self._versions, self._numbers = count(1), count(_FIRST_WORKSPACE)

    def has(self, resource_id):
        return _key(resource_id) in self._stored

    def get(self, resource_id):
        with self._lock:
            self._require_group(resource_id)
            if not self.has(resource_id):
                raise RefusedError(404, "ResourceNotFound", f"{resource_id} was not found.")
            resource = deepcopy(self._stored[_key(resource_id)])
            if subnets := self._subnets_of(resource["id"]):
                resource["properties"]["subnets"] = subnets
            return resource

    def of_type(self, kind):
        with self._lock:
            return [self.get(key) for key in self._stored if kind_of(key) == kind.lower()]

    def within(self, scope, kind=None):
        """Without a kind, whatever is no part of another resource."""
        with self._lock:
            self._require_group(f"{scope}/")
            inside = [key for key in self._stored if key.startswith(f"{scope.lower()}/")]
            if kind:
                return [self.get(key) for key in inside if kind_of(key) == kind.lower()]
            return [self.get(key) for key in inside if key.count("/") == 8]

    def put(self, resource_id, body, etag=None):
        with self._lock:
            self._require_group(resource_id)
            before = self._stored.get(_key(resource_id))
            if etag and before and etag != before["etag"]:
                raise RefusedError(412, "PreconditionFailed", f"{resource_id} has changed.")
            resource = as_stored(resource_id, body, self._url)
            for needed in _needs(resource):
                if not self.has(needed):
                    raise RefusedError(404, "ParentResourceNotFound", f"There is no {needed}.")
            if kind_of(resource_id) == _WORKSPACE:
                resource["properties"] |= self._identify_workspace(resource, before)
            if kind_of(resource_id) == _ASSIGNMENT and not before:
                self._require_new_assignment(resource["properties"])
            self._store(resource)
            for part in [] if before else born_with(resource):
                self._store(as_stored(part["id"], part, self._url))
            return self.get(resource_id)

    def delete(self, resource_id):
        """Says whether there was such a thing. A workspace leaves its managed group behind."""
        with self._lock:
            self._require_group(resource_id)
            key, found = _key(resource_id), self.has(resource_id)
            if kind_of(key) != _LOCK and any(_overlap(key, scope) for scope in self._locked()):
                raise RefusedError(409, "ScopeLocked", f"{resource_id} is locked.")
            if any(key in _links(other) for other in self._stored.values()):
                raise RefusedError(400, "InUseCannotBeDeleted", f"{resource_id} is in use.")
            self._stored = {k: r for k, r in self._stored.items() if not _is_within(k, key)}
            return found

    def _store(self, resource):
        self._stored[_key(resource["id"])] = resource | {"etag": f'W/"{next(self._versions)}"'}

    def _require_group(self, resource_id):
        match resource_id.lower().split("/"):
            case ["", "subscriptions", subscription, "resourcegroups", group, _, *_]:
                if not self.has(f"/subscriptions/{subscription}/resourcegroups/{group}"):
                    raise RefusedError(404, "ResourceGroupNotFound", f"No group {group}.")

    def _require_new_assignment(self, given):
        def essence(properties):
            return [properties[name] for name in ("principalId", "roleDefinitionId", "scope")]

        if any(essence(each["properties"]) == essence(given) for each in self.of_type(_ASSIGNMENT)):
            raise RefusedError(409, "RoleAssignmentExists", "The role assignment already exists.")

    def _identify_workspace(self, workspace, before):
        if before:
            kept = ("workspaceId", "workspaceUrl", "createdDateTime")
            return {name: before["properties"][name] for name in kept}
        if self.has(group := workspace["properties"]["managedResourceGroupId"]):
            raise RefusedError(400, "ApplianceManagedResourceGroupExists", f"{group} exists.")
        number = str(next(self._numbers))
        return {
            "workspaceId": number,
            "workspaceUrl": self.workspace_host(number),
            "createdDateTime": f"{self.clock():%Y-%m-%dT%H:%M:%S.%f}0Z",
        }

    def _subnets_of(self, resource_id):
        key, kind = _key(resource_id), kind_of(resource_id)
        if kind == _NETWORK:
            return [each for each in self.of_type(_SUBNET) if _is_within(_key(each["id"]), key)]
        if kind == _GATEWAY:
            return [{"id": each["id"]} for each in self.of_type(_SUBNET) if key in _links(each)]
        return []

    def _locked(self):
        return [_key(_parent(lock["id"])) for lock in self.of_type(_LOCK)]


def _key(resource_id):
    """A role is the same one at whichever scope it is asked for."""
    key = resource_id.lower()
    return key[key.rindex("/providers/") :] if kind_of(key) == _ROLE else key


def _parent(resource_id):
    parts = resource_id.split("/")[:-2]
    return "/".join(parts[:-2] if parts[-2] == "providers" else parts)


def _needs(resource):
    """All that must exist first. The subscription always does."""
    parent = [] if kind_of(resource["id"]) == _GROUP else [_parent(resource["id"])]
    return [each for each in parent if each.count("/") > 2] + _links(resource)


def _links(resource):
    properties = resource["properties"]
    linked = [properties.get(name) for name in ("natGateway", "networkSecurityGroup", "subnet")]
    linked += properties.get("publicIpAddresses") or []
    return [link["id"].lower() for link in linked if link]


def _is_within(key, scope):
    return f"{key}/".startswith(f"{scope}/")


def _overlap(one, other):
    return _is_within(one, other) or _is_within(other, one)
