"""A Unity Catalog metastore, which outlives the workspaces that it is attached to."""

from dataclasses import dataclass, field

from tests.standins.azure.identity import token_for
from tests.standins.databricks.metastore_access import MetastoreAccess
from tests.standins.databricks.metastore_directory import Directory
from tests.standins.databricks.metastore_terraform import TerraformResources
from tests.standins.rest import RefusedError, invalid

ACCOUNT, OPERATOR = "00000000-0000-0000-0000-00000000acc0", "operator@example.com"

_API = "/api/2.1/unity-catalog"
_BINDABLE = ("catalog", "credential", "external_location", "storage_credential")


@dataclass
class Securable:
    fields: dict
    """In the API's words."""
    workspaces: set = field(default_factory=set)
    grants: dict = field(default_factory=dict)

    @property
    def is_isolated(self):
        return self.fields.get("isolation_mode", "").endswith("ISOLATED")

    def allows(self, principal, privilege):
        return principal == self.fields["owner"] or privilege in self.grants.get(principal, ())


class Metastore:
    def __init__(self, groups=()):
        """`groups` are the account's."""
        self.groups, self.securables = set(groups), {}

    def mount(self, server, *, number, warehouse_id="warehouse", signed_in=OPERATOR):
        """Attaches a new workspace. Do this before the server gets the workspace's other parts."""
        return Attachment(self, server, number, warehouse_id, signed_in)


class Attachment:
    """The metastore as one workspace sees it. Every call is made by whoever is `signed_in`."""

    def __init__(self, metastore, server, number, warehouse_id, signed_in):
        self.metastore, self.number, self.signed_in = metastore, int(number), signed_in
        self.directory = Directory(server)
        self.terraform = TerraformResources(self, server, warehouse_id)
        about = {"account_id": ACCOUNT, "workspace_id": str(number)}
        server.route("GET", "/.well-known/databricks-config", lambda _: about, public=True)
        self.access = MetastoreAccess(server, self.number)
        server.route("POST", f"{_API}/temporary-service-credentials", self._lend)
        server.route("PATCH", f"{_API}/bindings/({'|'.join(_BINDABLE)})/([^/]+)", self._bind)
        kinds = "|".join(_BINDABLE).replace("_", "-")
        server.route("GET", f"{_API}/({kinds})s", self._list)
        server.route("GET", f"{_API}/({kinds}|schema)s/([^/]+)", self._get)

    def create(self, kind, name, **fields):
        """What is isolated is bound to this workspace, as the Terraform provider does it."""
        if kind == "schema":
            self.require("CREATE_SCHEMA", "catalog", name.partition(".")[0])
        if (kind, name) in self.metastore.securables:
            raise RefusedError(400, "RESOURCE_ALREADY_EXISTS", f"{kind} '{name}' already exists")
        securable = Securable({"name": name, "owner": self.signed_in} | fields, {self.number})
        self.metastore.securables[kind, name] = securable
        return securable

    def reach(self, kind, name):
        if kind == "schema":
            self.reach("catalog", name.partition(".")[0])
        securable = self._existing(kind, name)
        if not self._is_bound(securable):
            raise _denied(f"{kind} '{name}' is not accessible in current workspace.")
        return securable

    def require(self, privilege, kind, name):
        """A schema inherits what is granted on its catalog."""
        holders = [self.reach(kind, name)]
        if kind == "schema":
            holders.append(self.reach("catalog", name.partition(".")[0]))
        if not any(holder.allows(self.signed_in, privilege) for holder in holders):
            raise _denied(f"{self.signed_in} does not have {privilege} on {kind} '{name}'.")
        return holders[0]

    def _existing(self, kind, name):
        if (kind, name) not in self.metastore.securables:
            raise RefusedError(404, "NOT_FOUND", f"{kind} '{name}' does not exist.")
        return self.metastore.securables[kind, name]

    def _is_bound(self, securable):
        return not securable.is_isolated or self.number in securable.workspaces

    def _get(self, request, kind, name):
        return self.require("MANAGE", kind.replace("-", "_"), name).fields

    def _list(self, request, kind):
        """One to a page."""
        kind = kind.replace("-", "_")
        asked = request.only(optional=["include_unbound", "max_results", "page_token"])
        shown = [
            securable.fields
            for (its_kind, _), securable in list(self.metastore.securables.items())
            if its_kind == kind
            and securable.allows(self.signed_in, "MANAGE")
            and (self._is_bound(securable) or asked.get("include_unbound") == "true")
        ]
        at = int(asked.get("page_token", 0))
        more = {"next_page_token": str(at + 1)} if shown[at + 1 :] else {}
        return {f"{kind}s": shown[at : at + 1]} | more

    def _bind(self, request, kind, name):
        securable, bindings = self._existing(kind, name), request.only(required=["add"])["add"]
        if not securable.allows(self.signed_in, "MANAGE"):
            raise _denied(f"{self.signed_in} may not bind {kind} '{name}'.")
        if not securable.is_isolated:
            raise invalid(f"{kind} '{name}' is open to every workspace.")
        securable.workspaces |= {binding["workspace_id"] for binding in bindings}

    def _lend(self, request):
        asked = request.only(required=["credential_name", "azure_options"])
        self.reach("credential", asked["credential_name"])
        (resource,) = asked["azure_options"]["resources"]
        token, expires_on = token_for(resource)
        return {"azure_aad": {"aad_token": token}, "expiration_time": expires_on * 1000}


def _denied(message):
    return RefusedError(403, "PERMISSION_DENIED", message)
