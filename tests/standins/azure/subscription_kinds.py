"""What Azure adds to each kind of resource, as far as the provider reads it back."""

import hashlib
from copy import deepcopy

from tests.standins.azure.management import SUBSCRIPTION
from tests.standins.azure.subscription_sign_in import TENANT
from tests.standins.certificate import STORAGE_SUFFIX
from tests.standins.rest import RefusedError

NAMESPACES = (
    "Microsoft.AlertsManagement",
    "Microsoft.App",
    "Microsoft.Compute",
    "Microsoft.CostManagement",
    "Microsoft.Databricks",
    "Microsoft.EventGrid",
    "Microsoft.KeyVault",
    "Microsoft.Logic",
    "Microsoft.ManagedIdentity",
    "Microsoft.Network",
    "Microsoft.OperationalInsights",
    "Microsoft.Storage",
    "Microsoft.Web",
    "microsoft.insights",
)
"""Those that a new subscription has to register."""
_ROLE_NAMES = (
    "Contributor",
    "Cost Management Reader",
    "Key Vault Secrets Officer",
    "Key Vault Secrets User",
    "Reader",
    "Role Based Access Control Administrator",
    "Storage Blob Data Contributor",
    "Storage Blob Data Owner",
    "Storage Blob Data Reader",
    "Storage Queue Data Contributor",
    "Storage Queue Data Message Sender",
)
_ROLES = f"/subscriptions/{SUBSCRIPTION}/providers/Microsoft.Authorization/roleDefinitions"
_MOST_NOTIFICATIONS = 5


def guid(*of):
    """Made up, and the same for the same thing."""
    return f"00000000-0000-0000-0000-{hashlib.sha256(str(of).lower().encode()).hexdigest()[:12]}"


BUILT_IN_ROLES = [
    {"id": f"{_ROLES}/{guid(name)}", "name": guid(name), "properties": {"roleName": name}}
    for name in _ROLE_NAMES
]


def kind_of(resource_id):
    _, found, rest = resource_id.lower().rpartition("/providers/")
    if not found:
        return "microsoft.resources/resourcegroups"
    namespace, *path = rest.split("/")
    return "/".join([namespace, *path[::2]])


def as_stored(resource_id, body, url):
    kind, name = kind_of(resource_id), resource_id.rpartition("/")[2]
    resource = deepcopy(body) | {"id": resource_id, "name": name, "type": kind}
    properties = resource["properties"] = resource.get("properties") or {}
    properties.pop("subnets", None)  # They are resources of their own.
    properties["provisioningState"] = "Succeeded"
    if "SystemAssigned" in (resource.get("identity") or {}).get("type", ""):
        resource["identity"] |= {"principalId": guid(resource_id), "tenantId": TENANT}
    match kind:
        case "microsoft.authorization/roleassignments":
            properties["scope"] = resource_id.rpartition("/providers/")[0]
        case "microsoft.authorization/roledefinitions":
            resource["id"] = f"{_ROLES}/{name}"
        case "microsoft.consumption/budgets":
            _check_budget(properties)
        case "microsoft.insights/components":
            properties["ConnectionString"] = f"InstrumentationKey={guid(resource_id)}"
        case "microsoft.keyvault/vaults":
            properties["vaultUri"] = f"{url}/"
        case "microsoft.managedidentity/userassignedidentities":
            properties |= {"principalId": guid(resource_id), "tenantId": TENANT}
            properties["clientId"] = guid(resource_id, "client")
        case "microsoft.storage/storageaccounts":
            properties["primaryEndpoints"] = {
                service: f"https://{name}.{service}.{STORAGE_SUFFIX}/"
                for service in ("blob", "dfs", "queue")
            }
    return resource


def born_with(resource):
    """What appears beside a new resource, though nobody asked for it."""

    def parts(*paths):
        return [{"id": f"{resource['id']}/{path}"} for path in paths]

    match kind_of(resource["id"]):
        case "microsoft.databricks/workspaces":
            group = resource["properties"]["managedResourceGroupId"]
            return [{"id": group, "location": resource["location"], "tags": resource["tags"]}]
        case "microsoft.insights/components":
            return parts("billing/current")
        case "microsoft.network/privatednszones":
            return parts("SOA/@")
        case "microsoft.storage/storageaccounts":
            return parts("blobServices/default", "fileServices/default", "queueServices/default")
        case "microsoft.web/sites":
            return parts("config/slotConfigNames", "basicPublishingCredentialsPolicies/scm")
    return []


def _check_budget(budget):
    if not budget["timePeriod"]["startDate"].endswith("-01T00:00:00Z"):
        raise RefusedError(400, "BadRequest", "A budget starts on the first of a month.")
    if len(budget["notifications"]) > _MOST_NOTIFICATIONS:
        raise RefusedError(400, "BadRequest", "A budget has at most five notifications.")


def _app_settings(environment):
    settings = environment["properties"]["siteConfig"]["appSettings"]
    return {"properties": {setting["name"]: setting["value"] for setting in settings}}


LISTINGS = {
    ("POST", "listKeys"): lambda account: {"keys": []},
    ("POST", "sharedKeys"): lambda workspace: {},
    ("POST", "triggers/budget/listCallbackUrl"): lambda workflow: {
        "value": f"https://logic.invalid/{workflow['name']}?sig=made-up"
    },
    ("POST", "getFullUrl"): lambda subscription: {},
    ("POST", "config/appsettings/list"): _app_settings,
    ("POST", "config/(?:authsettings|connectionstrings|publishingcredentials)/list"): (
        lambda environment: {"properties": {}}
    ),
    ("GET", "config/web"): lambda environment: {
        "properties": environment["properties"]["siteConfig"]
    },
}
"""Calls that read more of a resource, by method and by what follows its id."""
