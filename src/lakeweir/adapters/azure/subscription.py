"""Read-only checks of what a subscription offers, and of what this login may do in it."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import partial
from typing import Any, NamedTuple

from azure.core.credentials import TokenCredential
from azure.core.exceptions import HttpResponseError
from azure.core.rest import HttpRequest

from lakeweir.adapters.azure import management
from lakeweir.adapters.azure.identity import claims_of

_failures = partial(management.failures, needs="the role Reader on the subscription")


class Account(NamedTuple):
    name: str
    state: str
    offer: str
    spending_limit: str


class LogicApp(NamedTuple):
    is_looking: bool
    client_id: str | None


def object_id(credential: TokenCredential) -> str | None:
    """Sign in, and return the login's object id if the token is readable, as Entra's are."""
    return claims_of(credential, *management.token_scopes()).get("oid")


class Subscription:
    def __init__(self, credential: TokenCredential, subscription: str, endpoint: str) -> None:
        self.scope = f"/subscriptions/{subscription}"
        self._client = management.resource_client(credential, subscription, endpoint)

    def account(self) -> Account:
        with _failures("show the subscription"):
            found = self._get("?api-version=2022-12-01")
            policies = found.get("subscriptionPolicies", {})
            offer, limit = policies.get("quotaId", ""), policies.get("spendingLimit", "")
            return Account(found["displayName"], found["state"], offer, limit)

    def groups(self) -> dict[str, dict[str, str]]:
        """Return the tags of each resource group that this login can see."""
        with _failures("list the resource groups"):
            groups = self._list("/resourcegroups?api-version=2025-04-01")
            return {group["name"]: group.get("tags") or {} for group in groups}

    def lacks(self, scope: str, actions: Iterable[str], *, on_data: bool = False) -> list[str]:
        """Return the actions that none of this login's roles allows in the scope."""
        given, excepted = (
            ("dataActions", "notDataActions") if on_data else ("actions", "notActions")
        )
        path = f"{scope}/providers/Microsoft.Authorization/permissions?api-version=2022-04-01"
        with _failures(f"list this login's rights on {scope}", needs="a role there"):
            roles = management.listed(self._client, path)
            return [
                action
                for action in actions
                if not any(
                    _covers(role.get(given), action) and not _covers(role.get(excepted), action)
                    for role in roles
                )
            ]

    def is_registered(self, provider: str) -> bool:
        with _failures(f"read the provider {provider}"):
            return bool(self._provider(provider)["registrationState"] == "Registered")

    def databricks_regions(self) -> set[str]:
        with _failures("list the regions of Databricks"):
            types = self._provider("Microsoft.Databricks")["resourceTypes"]
            (workspaces,) = (each for each in types if each["resourceType"] == "workspaces")
            return set(map(_region, workspaces["locations"]))

    def flex_regions(self) -> set[str]:
        path = "/providers/Microsoft.Web/geoRegions?api-version=2023-01-01&sku=FlexConsumption"
        with _failures("list the regions of Flex Consumption"):
            return {_region(region["name"]) for region in self._list(path)}

    def why_unavailable(self, storage_account: str) -> str | None:
        path = "/providers/Microsoft.Storage/checkNameAvailability?api-version=2025-08-01"
        question = {"name": storage_account, "type": "Microsoft.Storage/storageAccounts"}
        with _failures(f"check the name {storage_account}"):
            found = management.answer(
                self._client, HttpRequest("POST", self.scope + path, json=question)
            )
            return None if found["nameAvailable"] else str(found["message"])

    def logic_app(self, group: str, name: str) -> LogicApp | None:
        path = f"/resourceGroups/{group}/providers/Microsoft.Logic/workflows/{name}"
        with _failures(f"read the Logic App {name}"):
            try:
                app = self._get(f"{path}?api-version=2019-05-01")
            except HttpResponseError as error:
                management.raise_unless_gone(error)
                return None
            properties = app["properties"]
            has_timer = "timer" in properties["definition"].get("triggers", {})
            identities = app.get("identity", {}).get("userAssignedIdentities", {}).values()
            client_id = next((each.get("clientId") for each in identities), None)
            return LogicApp(properties["state"] == "Enabled" and has_timer, client_id)

    def _provider(self, name: str) -> Any:
        return self._get(f"/providers/{name}?api-version=2022-09-01")

    def _get(self, path: str) -> Any:
        return management.answer(self._client, HttpRequest("GET", self.scope + path))

    def _list(self, path: str) -> list[dict[str, Any]]:
        return management.listed(self._client, self.scope + path)


def _covers(patterns: list[str] | None, action: str) -> bool:
    return any(fnmatchcase(action.lower(), pattern.lower()) for pattern in patterns or [])


def _region(display_name: str) -> str:
    return display_name.lower().replace(" ", "")
