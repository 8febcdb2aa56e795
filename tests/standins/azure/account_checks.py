"""What Azure Resource Manager says of a subscription, and of the caller's rights in it."""

from tests.standins.azure.management import SUBSCRIPTION, require_subscription
from tests.standins.rest import RefusedError

SCOPE = f"/subscriptions/{SUBSCRIPTION}"
_BLOBS = "Microsoft.Storage/storageAccounts/blobServices/containers/blobs"
ROLES = {
    "Owner": {"actions": ["*"]},
    "Contributor": {
        "actions": ["*"],
        "notActions": ["Microsoft.Authorization/*/Delete", "Microsoft.Authorization/*/Write"],
    },
    "Reader": {"actions": ["*/read"]},
    "Cost Management Reader": {"actions": ["Microsoft.CostManagement/*/read"]},
    "Role Based Access Control Administrator": {
        "actions": ["Microsoft.Authorization/roleAssignments/write", "*/read"]
    },
    "Storage Blob Data Contributor": {
        "dataActions": [f"{_BLOBS}/{verb}" for verb in ("delete", "read", "write")]
    },
}
"""As far as they matter here."""


class AccountChecks:
    """Mount it before any stand-in that answers for every path."""

    def __init__(self, server):
        self.state, self.offer = "Enabled", "PayAsYouGo_2014-09-01"
        self.spending_limit = None
        """Unless it is set, as the offer starts."""
        self.roles = [("Owner", SCOPE)]
        """The caller's, each with its scope."""
        self.groups, self.unregistered, self.taken = [], set(), set()
        self.tags = {}
        """By group."""
        self.databricks_regions = ["UK South", "UK West", "East US 2"]
        self.flex_regions = ["UK South", "East US 2"]
        routes = [
            ("GET", "", "2022-12-01", self._subscription),
            ("GET", "/resourcegroups", "2025-04-01", self._groups),
            (
                "GET",
                "(.*)/providers/Microsoft.Authorization/permissions",
                "2022-04-01",
                self._rights,
            ),
            ("GET", "/providers/([^/]+)", "2022-09-01", self._provider),
            ("GET", "/providers/Microsoft.Web/geoRegions", "2023-01-01", self._regions),
            (
                "POST",
                "/providers/Microsoft.Storage/checkNameAvailability",
                "2025-08-01",
                self._name,
            ),
        ]
        for method, path, version, handler in routes:
            server.route(method, f"(?i)/subscriptions/([^/]+){path}", _of_ours(handler, version))

    def _subscription(self, request):
        usual = "On" if self.offer.startswith("FreeTrial") else "Off"
        policies = {"quotaId": self.offer, "spendingLimit": self.spending_limit or usual}
        return {"displayName": "Books", "state": self.state, "subscriptionPolicies": policies}

    def _groups(self, request):
        return {"value": [{"name": name, "tags": self.tags.get(name)} for name in self.groups]}

    def _rights(self, request, path):
        asked = f"{SCOPE}{path}/".lower()
        held = (role for role, scope in self.roles if asked.startswith(f"{scope.lower()}/"))
        return {"value": [ROLES[role] for role in held]}

    def _provider(self, request, namespace):
        types = {"accessConnectors": ["Elsewhere"], "workspaces": self.databricks_regions}
        return {
            "namespace": namespace,
            "registrationState": "NotRegistered"
            if namespace in self.unregistered
            else "Registered",
            "resourceTypes": [
                {"resourceType": name, "locations": regions}
                for name, regions in types.items()
                if namespace == "Microsoft.Databricks"
            ],
        }

    def _regions(self, request):
        if "Microsoft.Web" in self.unregistered:
            message = "The subscription is not registered to use namespace 'Microsoft.Web'."
            raise RefusedError(409, "MissingSubscriptionRegistration", message)
        is_flex = request.fields.get("sku") == "FlexConsumption"
        regions = self.flex_regions if is_flex else self.databricks_regions
        return {"value": [{"name": name} for name in regions], "nextLink": None}

    def _name(self, request):
        name = request.only(required=["api-version", "name", "type"])["name"]
        if "Microsoft.Storage" in self.unregistered:  # As Azure words it.
            raise RefusedError(404, "SubscriptionNotFound", "The subscription was not found.")
        if name not in self.taken:
            return {"nameAvailable": True}
        message = f"The storage account named {name} is already taken."
        return {"nameAvailable": False, "reason": "AlreadyExists", "message": message}


def _of_ours(handler, version):
    def checked(request, subscription, *rest):
        require_subscription(subscription)
        if request.fields.get("api-version") != version:
            raise RefusedError(400, "InvalidApiVersionParameter", f"Expected {version}.")
        return handler(request, *rest)

    return checked
