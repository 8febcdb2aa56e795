"""A workspace's groups and users with their entitlements, and the catalogs that it sees."""

from dataclasses import dataclass

from tests.standins.rest import RefusedError, existing, invalid

ACCESS = "workspace-access"
_SCIM, _CATALOGS = "/api/2.0/preview/scim/v2", "/api/2.1/unity-catalog"
_NAMED_BY = {"Groups": "displayName", "Users": "userName"}


@dataclass
class Catalog:
    settings: dict
    managers: set

    def as_json(self):
        """The account has predictive optimization on."""
        is_off = self.settings["enable_predictive_optimization"] == "DISABLE"
        flag = {"value": "DISABLE" if is_off else "ENABLE"}
        return self.settings | {"effective_predictive_optimization_flag": flag}


class Rights:
    def __init__(self, server, members, signed_in):
        self._members, self._signed_in = members, signed_in
        self.entitlements, self.catalogs = {"admins": {ACCESS}}, {}
        """By the name of a group, or of a user. That is also its id."""
        server.route("GET", f"{_SCIM}/(Groups|Users)", self._list)
        server.route("GET", f"{_SCIM}/(Groups|Users)/([^/]+)", self._get)
        server.route("PATCH", f"{_SCIM}/(Groups|Users)/([^/]+)", self._patch)
        server.route("GET", f"{_CATALOGS}/catalogs", self._list_catalogs)
        server.route("GET", f"{_CATALOGS}/catalogs/([^/]+)", self._get_catalog)
        server.route("PATCH", f"{_CATALOGS}/catalogs/([^/]+)", self._update_catalog)
        server.route("GET", f"{_CATALOGS}/effective-permissions/catalog/([^/]+)", self._privileges)

    def add_catalog(self, name, *, owner, managers=(), optimization="INHERIT", **settings):
        defaults = {"name": name, "owner": owner, "isolation_mode": "ISOLATED"}
        defaults["enable_predictive_optimization"] = optimization
        self.catalogs[name] = Catalog(defaults | settings, set(managers))
        return self.catalogs[name]

    def may_use_notebooks(self, user):
        holders = (user, "users", *self._groups_of(user))
        return any(ACCESS in self.entitlements.get(name, ()) for name in holders)

    def _groups_of(self, name):
        return [group for group, members in self._members.items() if name in members]

    def _list(self, request, kind):
        asked = request.only(optional=["attributes", "startIndex", "count"])
        names = [name for name in self.entitlements if ("@" in name) == (kind == "Users")]
        found = [self._get(request, kind, name) for name in names]
        shown = asked["attributes"].split(",")
        page = [{k: each[k] for k in shown} for each in found[int(asked["startIndex"]) - 1 :][:2]]
        return {"Resources": page} if page else {}

    def _get(self, request, kind, name):
        held = [{"value": each} for each in sorted(existing(self.entitlements, name))]
        groups = [{"display": group} for group in self._groups_of(name)]
        return {"id": name, _NAMED_BY[kind]: name, "entitlements": held, "groups": groups}

    def _patch(self, request, kind, name):
        held = existing(self.entitlements, name)
        for each in request.only(required=["Operations", "schemas"])["Operations"]:
            if name != "admins" and (each["op"], each["path"]) == ("add", "entitlements"):
                held |= {item["value"] for item in each["value"]}
            elif name != "admins" and each["op"] == "remove":
                held -= {e for e in held if each["path"] == f'entitlements[value eq "{e}"]'}
            else:
                raise invalid(f"Cannot {each['op']} {each['path']} of {name}.")

    def _list_catalogs(self, request):
        return {"catalogs": [each.as_json() for each in self.catalogs.values()]}

    def _get_catalog(self, request, name):
        return existing(self.catalogs, name).as_json()

    def _update_catalog(self, request, name):
        catalog, me = existing(self.catalogs, name), self._signed_in
        owner = catalog.settings["owner"]
        is_mine = owner == me or owner.startswith("_workspace_admins_") or me in catalog.managers
        if not is_mine:
            raise RefusedError(403, "PERMISSION_DENIED", f"{me} does not have MANAGE on {name}.")
        catalog.settings |= request.only(required=["enable_predictive_optimization"])
        return catalog.as_json()

    def _privileges(self, request, name):
        principal = request.only(required=["principal"])["principal"]
        is_manager = principal in existing(self.catalogs, name).managers
        privileges = [{"privilege": "MANAGE" if is_manager else "USE_CATALOG"}]
        return {"privilege_assignments": [{"principal": principal, "privileges": privileges}]}
