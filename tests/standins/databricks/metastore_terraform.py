"""What the stand-in Terraform provider's resources mean to a workspace and its metastore.

Its routes are the stand-ins' own, and no API of Databricks. Enums are held to the SDK's.
"""

from urllib.parse import unquote

from databricks.sdk.service import catalog, iam, sql

from tests.standins.rest import RefusedError, invalid

_SECURABLES = ("catalog", "schema", "credential", "storage_credential", "external_location")
_ENTITLEMENTS = {
    "workspace_access": "workspace-access",
    "databricks_sql_access": "databricks-sql-access",
}
_ENUMS = {
    "enable_predictive_optimization": catalog.EnablePredictiveOptimization,
    "permission_level": sql.WarehousePermissionLevel,
    "permissions": iam.WorkspacePermission,
    "privileges": catalog.Privilege,
    "purpose": catalog.CredentialPurpose,
    "warehouse_type": sql.CreateWarehouseRequestWarehouseType,
}


class TerraformResources:
    def __init__(self, attachment, server, warehouse_id):
        self._here, self._warehouse_id = attachment, warehouse_id
        self.made = {}
        """By kind and id: all that is not a securable, and so ends with the workspace."""
        self.deleted = []
        one_kind = r"/terraform/resource/databricks_(\w+)"
        for method, pattern, handler in [
            ("POST", "/terraform/data/databricks_current_user", self._current_user),
            ("POST", one_kind, self._create),
            ("GET", f"{one_kind}/([^/]+)", self._read),
            ("PUT", f"{one_kind}/([^/]+)", self._update),
            ("DELETE", f"{one_kind}/([^/]+)", self._delete),
        ]:
            server.route(method, pattern, handler, public=True)

    def _current_user(self, request):
        return {"user_name": self._here.signed_in}

    def _create(self, request, kind):
        values = _checked(kind, request.fields)
        if kind not in _SECURABLES:
            return self._save(kind, values)
        name = ".".join(filter(None, (values.get("catalog_name"), values["name"])))
        self._require_storage(kind, values)
        securable = self._here.create(kind, name)
        securable.fields |= _for_api(values) | {"id": name}
        return _for_terraform(securable.fields)

    def _read(self, request, kind, known_as):
        if kind in _SECURABLES:
            return _for_terraform(self._here.require("MANAGE", kind, unquote(known_as)).fields)
        if (kind, unquote(known_as)) not in self.made:
            raise RefusedError(404, "NOT_FOUND", f"No {kind} {known_as}")
        return self.made[kind, unquote(known_as)]

    def _update(self, request, kind, known_as):
        values = _checked(kind, request.fields)
        if kind not in _SECURABLES:
            return self._save(kind, values)
        self._here.require("MANAGE", kind, unquote(known_as)).fields = _for_api(values)
        return values

    def _delete(self, request, kind, known_as):
        key = kind, unquote(known_as)
        if kind in _SECURABLES:
            self._here.require("MANAGE", *key)
            del self._here.metastore.securables[key]
        elif kind == "grants":
            self._grants(self.made.pop(key) | {"grant": []})
        else:
            del self.made[key]
        self.deleted.append(key)

    def _require_storage(self, kind, values):
        if kind == "external_location":
            credential = values["credential_name"]
            self._here.require("CREATE_EXTERNAL_LOCATION", "storage_credential", credential)
        elif kind == "catalog":
            self._here.require("CREATE_MANAGED_STORAGE", *self._location_of(values["storage_root"]))

    def _location_of(self, path):
        for key, securable in list(self._here.metastore.securables.items()):
            fields = securable.fields
            if "url" in fields and path.startswith(fields["url"]) and not fields.get("read_only"):
                return key
        raise invalid(f"No external location that can be written to covers {path}.")

    def _save(self, kind, values):
        effects = {
            "access_control_rule_set": lambda values: {"id": values["name"]},
            "entitlements": lambda values: {"id": f"group/{values['group_id']}"},
            "grant": lambda values: {"id": values.get("catalog") or values["schema"]},
            "grants": self._grants,
            "permission_assignment": self._assignment,
            "permissions": lambda values: {"id": f"/sql/warehouses/{values['sql_endpoint_id']}"},
            "service_principal": self._principal,
            "sql_endpoint": self._warehouse,
            "sql_global_config": lambda values: {"id": "global"},
        }
        if kind not in effects:
            raise invalid(f"The stand-in does not know what a databricks_{kind} does.")
        saved = effects[kind](values) | values
        self.made[kind, saved["id"]] = saved
        return saved

    def _grants(self, values):
        (kind,) = values.keys() & set(_SECURABLES)
        grants = {each["principal"]: set(each["privileges"]) for each in values["grant"]}
        known = self._here.metastore.groups | self._here.directory.principals.keys()
        if strangers := [name for name in grants if name not in known and "@" not in name]:
            raise invalid(f"Could not find principal with name {strangers[0]}.")
        self._here.require("MANAGE", kind, values[kind]).grants = grants
        return {"id": f"{kind}/{values[kind]}"}

    def _assignment(self, values):
        if group := values.get("group_name"):
            if group not in self._here.metastore.groups:
                raise invalid(f"The account has no group {group}.")
            return {"id": group}
        principal = self._here.directory.by_id(values["principal_id"])
        principal.is_admin = "ADMIN" in values["permissions"]
        return {"id": principal.id}

    def _principal(self, values):
        directory, application_id = self._here.directory, values["application_id"]
        may_exist = values.get("force") or "id" in values
        if not (may_exist and application_id in directory.principals):
            directory.add(application_id, values["display_name"])
        principal = directory.principals[application_id]
        principal.entitlements = {name for key, name in _ENTITLEMENTS.items() if values.get(key)}
        return {"id": principal.id}

    def _warehouse(self, values):
        return {"id": self._warehouse_id, "creator_name": self._here.signed_in}


def _checked(kind, values):
    isolation = catalog.CatalogIsolationMode if kind == "catalog" else catalog.IsolationMode
    for name, value in values.items():
        enum = (_ENUMS | {"isolation_mode": isolation}).get(name)
        for item in value if isinstance(value, list) else [value]:
            if enum and item not in {member.value for member in enum}:
                raise invalid(f"{item} is not a value of {name}.")
            if not enum and isinstance(value, list) and isinstance(item, dict):
                _checked(kind, item)
    return values


def _for_api(values):
    """Terraform has a list of one where the API has an object."""
    return {
        name: value[0] if isinstance(value, list) else value
        for name, value in values.items()
        if value != []
    }


def _for_terraform(fields):
    return {
        name: [value] if isinstance(value, dict) and name != "properties" else value
        for name, value in fields.items()
    }
