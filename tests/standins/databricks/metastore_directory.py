"""A workspace's service principals and its `admins` group, by SCIM."""

import re
from dataclasses import dataclass, field
from itertools import count

from tests.standins.rest import RefusedError, invalid

_API = "/api/2.0/preview/scim/v2"
_ADMINS = {"id": "1", "displayName": "admins"}
_PATCH = ["urn:ietf:params:scim:api:messages:2.0:PatchOp"]


@dataclass
class Principal:
    id: str
    application_id: str
    name: str
    entitlements: set = field(default_factory=set)
    is_active: bool = True
    is_admin: bool = False

    def as_json(self):
        found = {"id": self.id, "applicationId": self.application_id, "displayName": self.name}
        if self.entitlements:
            found["entitlements"] = [{"value": name} for name in sorted(self.entitlements)]
        if self.is_admin:
            found["groups"] = [{"value": _ADMINS["id"], "display": "admins"}]
        return found | {"active": self.is_active}


class Directory:
    def __init__(self, server):
        self.principals, self._ids = {}, count(100)
        """By application id."""
        server.route("GET", f"{_API}/ServicePrincipals", self._list_principals)
        server.route("POST", f"{_API}/ServicePrincipals", self._create)
        server.route("PATCH", f"{_API}/ServicePrincipals/([^/]+)", self._change)
        server.route("GET", f"{_API}/Groups", lambda request: _filtered(request, [_ADMINS]))
        server.route("PATCH", f"{_API}/Groups/{_ADMINS['id']}", self._add_admins)

    def add(self, application_id, name, **more):
        if application_id in self.principals:
            message = f"Service principal with application ID {application_id} already exists."
            raise RefusedError(409, "RESOURCE_CONFLICT", message)
        principal = Principal(str(next(self._ids)), application_id, name, **more)
        return self.principals.setdefault(application_id, principal)

    def by_id(self, principal_id):
        for principal in list(self.principals.values()):
            if principal.id == str(principal_id):
                return principal
        raise RefusedError(404, "NOT_FOUND", f"No service principal {principal_id}")

    def _list_principals(self, request):
        return _filtered(request, [each.as_json() for each in self.principals.values()])

    def _create(self, request):
        given = request.only(required=["applicationId", "displayName"], optional=["active"])
        return self.add(given["applicationId"], given["displayName"]).as_json()

    def _change(self, request, principal_id):
        principal = self.by_id(principal_id)
        for operation, path, values in _operations(request):
            if (operation, path) == ("add", "entitlements"):
                principal.entitlements |= set(values)
            elif (operation, path) == ("replace", "active"):
                principal.is_active = values == ["true"]
            else:
                raise invalid(f"Cannot {operation} {path}.")

    def _add_admins(self, request):
        for operation, path, values in _operations(request):
            if (operation, path) != ("add", "members"):
                raise invalid(f"Cannot {operation} {path}.")
            for principal_id in values:
                self.by_id(principal_id).is_admin = True


def _filtered(request, resources):
    asked = request.only(optional=["filter", "attributes", "startIndex", "count"])
    if "filter" in asked:
        key, value = re.fullmatch(r'(\w+) eq "(.*)"', asked["filter"]).groups()
        resources = [each for each in resources if each[key] == value]
    found = resources[int(asked["startIndex"]) - 1 :]
    return {"Resources": found} if found else {}


def _operations(request):
    given = request.only(required=["Operations", "schemas"])
    if given["schemas"] != _PATCH:
        raise invalid("A patch must name its schema.")
    return [
        (each["op"], each["path"], [item["value"] for item in each["value"]])
        for each in given["Operations"]
    ]
