"""An empty subscription, on which the real azurerm provider and its state backend work.

It keeps what it is given and refuses what is cheap to refuse. It enforces no role.
"""

from tests.standins.azure.management import SUBSCRIPTION, ManagementServer, require_subscription
from tests.standins.azure.subscription_kinds import BUILT_IN_ROLES, LISTINGS, NAMESPACES, kind_of
from tests.standins.azure.subscription_resources import Resources
from tests.standins.azure.subscription_sign_in import SignIn
from tests.standins.azure.subscription_state import Fence, StateStorage
from tests.standins.rest import RefusedError, Reply

_SUBSCRIPTION = "/subscriptions/[^/]+"
_GROUP = f"{_SUBSCRIPTION}/resourceGroups/[^/]+"
_SCOPE = f"{_SUBSCRIPTION}(?:/resourceGroups/.+)?"
_ROLES = "providers/Microsoft.Authorization/roleDefinitions"
_LOG_CAP = f"({_GROUP}/.+)/currentBillingFeatures"
_RESOURCE = (
    f"{_GROUP}(?:/[^/]+/[^/]+)*"
    f"|{_SUBSCRIPTION}/providers/Microsoft.(?:Authorization|Consumption|KeyVault)(?:/[^/]+/[^/]+)+"
)
_ANSWER_CREATED = (
    "microsoft.authorization/roledefinitions",
    "microsoft.eventgrid/systemtopics/eventsubscriptions",
)


class Subscription:
    def __init__(self, certificate):
        self.server = ManagementServer(certificate)
        self.resources = Resources(self.server.url)
        self.registered = set()
        """Namespaces of resource providers."""
        self._sign_in = SignIn(self.server)
        self._storage = StateStorage(certificate, self._sign_in, self.resources)
        self._fence = Fence(self._storage.url)
        self.states = self._storage.blobs
        self.environment = (
            certificate.environment
            | self._sign_in.environment
            | self._fence.environment
            | {"ARM_SUBSCRIPTION_ID": SUBSCRIPTION, "GO_AZURE_SDK_SKIP_POLLING_DELAY": "true"}
        )
        """In which Terraform comes here, and can go nowhere else."""
        self._serve_providers()
        self._serve_lists()
        self._serve_resources()

    def close(self):
        for part in (self._fence, self._storage, self.server):
            part.close()

    def _serve_providers(self):
        providers = f"{_SUBSCRIPTION}/providers"
        self._route("GET", providers, lambda _: {"value": list(map(self._provider, NAMESPACES))})
        self._route("GET", f"{providers}/([^/]+)", lambda _, name: self._provider(name))
        self._route("POST", f"{providers}/([^/]+)/register", self._register)
        self._route("POST", f"{providers}/[^/]+/checkNameAvailability", _is_available)

    def _serve_lists(self):
        groups = "Microsoft.Resources/resourceGroups"
        self._route("GET", f"{_SUBSCRIPTION}/resourceGroups", lambda _: self._all(groups))
        self._route("GET", f"{_SCOPE}/{_ROLES}", self._roles_named)
        self._route("GET", f"({_GROUP})/resources", self._contents)
        self._route("GET", f"({_GROUP})/providers/([^/]+/[^/]+)", self._contents)
        self._route("GET", f"({_SUBSCRIPTION})/providers/([^/]+/[^/]+)", self._contents)
        self._route("GET", f"({_GROUP}/.+)/privateDnsZoneGroups", self._dns_zone_groups)
        for (method, action), answer in LISTINGS.items():
            self._route(method, f"({_GROUP}/.+)/{action}", self._listing(answer))

    def _serve_resources(self):
        self._route("GET", _LOG_CAP, lambda _, id_: self.resources.get(f"{id_}/billing/current"))
        self._route("PUT", _LOG_CAP, lambda r, id_: self._put(r, f"{id_}/billing/current"))
        self._route("GET", f"({_RESOURCE})", lambda _, id_: self.resources.get(id_))
        self._route("PUT", f"({_RESOURCE})", self._put)
        self._route("DELETE", f"({_RESOURCE})", self._delete)

    def _route(self, method, pattern, handler):
        def checked(request, *groups):
            self._sign_in.require_management_token(request)
            require_subscription(request.path.strip("/").split("/")[1])
            if "api-version" not in request.fields:
                raise RefusedError(400, "MissingApiVersionParameter", "No api-version.")
            return handler(request, *groups)

        self.server.route(method, f"(?i)/*(?:{pattern})", checked, public=True)

    def _provider(self, name):
        state = "Registered" if name in self.registered else "NotRegistered"
        return {"namespace": name, "registrationState": state}

    def _register(self, request, name):
        if name not in NAMESPACES:
            raise RefusedError(404, "InvalidResourceNamespace", f"No namespace {name}.")
        self.registered.add(name)
        return self._provider(name)

    def _roles_named(self, request):
        name = request.fields["$filter"].split("'")[1]
        return {"value": [r for r in BUILT_IN_ROLES if r["properties"]["roleName"] == name]}

    def _all(self, kind):
        return {"value": self.resources.of_type(kind)}

    def _contents(self, request, scope, kind=None):
        return {"value": self.resources.within(scope, kind)}

    def _dns_zone_groups(self, request, endpoint):
        return self._contents(request, endpoint, f"{kind_of(endpoint)}/privateDnsZoneGroups")

    def _listing(self, answer):
        return lambda _, resource_id: answer(self.resources.get(resource_id))

    def _put(self, request, resource_id):
        self._require_registration(resource_id)
        body = {name: value for name, value in request.fields.items() if name != "api-version"}
        resource = self.resources.put(resource_id, body, request.headers.get("if-match"))
        return Reply(resource, 201 if kind_of(resource_id) in _ANSWER_CREATED else 200)

    def _delete(self, request, resource_id):
        if request.fields.get("forceDeletion", "false") != "false":
            raise RefusedError(400, "Forbidden", "It would destroy Unity Catalog's storage.")
        return Reply(b"", 200 if self.resources.delete(resource_id) else 204)

    def _require_registration(self, resource_id):
        for name in set(NAMESPACES) - self.registered:
            if f"/providers/{name.lower()}/" in resource_id.lower():
                raise RefusedError(409, "MissingSubscriptionRegistration", f"Register {name}.")


def _is_available(request):
    return {"nameAvailable": True}
