"""Refuses a deployment to an unsuitable subscription, or onto another environment's lake."""

from contextlib import suppress

from lakeweir.cloud.deploy.azure import Account, Azure
from lakeweir.core.errors import UsageError
from lakeweir.core.ports import RefusedError

_FREE = "FreeTrial_2014-09-01"
_CANNOT_HOST = {
    _FREE: "An Azure free account",
    "LightweightTrial_2016-09-01": "A trial subscription",
    "AzureForStudents_2018-01-01": "A student subscription",
    "DreamSpark_2015-02-01": "A student subscription",
}
TO_UPGRADE = (
    "In the Azure portal, open Subscriptions, choose this one, and select Upgrade to make it "
    "pay-as-you-go. That can take an hour to show here. Or name another `subscription` in weir.yml."
)


def require_suitable_offer(azure: Azure) -> str | None:
    """Fail if the subscription cannot host Databricks. Returns a warning of any spending limit."""
    with suppress(RefusedError):  # A login that may not see the offer can still deploy.
        if (why := why_unsuitable(azure.account)) and not azure.workspaces():
            raise UsageError(f"{why} Nothing was built. {TO_UPGRADE}")
        return spending_limit(azure.account)
    return None


def why_unsuitable(account: Account) -> str | None:
    kind = _CANNOT_HOST.get(account.offer)
    # Only an upgrade takes a free account's limit off, and its offer's name may lag behind.
    if kind is None or (account.offer, account.spending_limit) == (_FREE, "Off"):
        return None
    return f"{kind} cannot host Databricks and Functions on Flex Consumption."


def spending_limit(account: Account) -> str | None:
    if account.spending_limit in ("Off", ""):
        return None
    when = "comes back with the next billing period" if account.spending_limit != "On" else "is on"
    return (
        f"The subscription's spending limit {when}. Once its credit is used up, Azure stops "
        "everything in it, the guard and intake too. The subscription's page in the portal "
        "removes the limit."
    )


def require_own_groups(azure: Azure, project: str, environment: str) -> None:
    """Fail if the `storage` name is another environment's, or was changed since deploying."""
    names = azure.names
    for group, tags in azure.groups.items():
        if tags.get("application") != "lakeweir" or not group.endswith("-state"):
            continue
        owner = tags.get("project"), tags.get("environment")
        retag = f"az group update --name {group} --set"
        if group == names.state_group and owner != (project, environment):
            raise UsageError(
                f"The lake {names.storage} belongs to {owner[1]} of the project {owner[0]}. Give "
                f"{environment} a `storage` of its own. If you have only renamed it, say so with "
                f"`{retag} tags.project=PROJECT tags.environment={environment}`."
            )
        if group != names.state_group and owner == (project, environment):
            raise UsageError(
                f"{environment} is deployed already, with `storage: {tags.get('lake')}`. Another "
                "name would build a second one, and leave the first billing. Put the name back; or "
                f"tear the first down, and give it up with `{retag} tags.environment=retired`."
            )
