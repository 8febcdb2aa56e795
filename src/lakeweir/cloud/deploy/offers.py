"""Kinds of subscription that cannot hold an environment, or that Azure may switch off."""

from lakeweir.cloud.deploy.doctor.azure import Account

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


def why_unfit(account: Account) -> str | None:
    """Only an upgrade takes a free account's limit off, and its offer's name may lag behind."""
    kind = _CANNOT_HOST.get(account.offer)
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
