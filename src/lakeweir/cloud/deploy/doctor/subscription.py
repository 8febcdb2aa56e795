"""Checks that the subscription can host the environment, and will show its bill."""

from datetime import date

from lakeweir.cloud.deploy.azure import Azure
from lakeweir.cloud.deploy.doctor.findings import Finding, failed, passed, unchecked
from lakeweir.cloud.deploy.preconditions import TO_UPGRADE, spending_limit, why_unsuitable
from lakeweir.cloud.deploy.pricing import currency_of_bill
from lakeweir.core.errors import suggest
from lakeweir.core.ports import RefusedError
from lakeweir.guard.estimate import Prices
from lakeweir.guard.ports import NoChargesError
from lakeweir.project.settings.budget import Budget

PROVIDERS = (
    "Microsoft.AlertsManagement",
    "Microsoft.App",
    "Microsoft.Compute",
    "Microsoft.CostManagement",
    "Microsoft.Databricks",
    "Microsoft.EventGrid",
    "Microsoft.Insights",
    "Microsoft.KeyVault",
    "Microsoft.Logic",
    "Microsoft.ManagedIdentity",
    "Microsoft.Network",
    "Microsoft.OperationalInsights",
    "Microsoft.Storage",
    "Microsoft.Web",
)
"""The resource providers that the bootstrap stack registers."""

_OFFERS_WITHOUT_A_BILL = {
    "Sponsored_2016-01-01": "sponsorship",
    "AzureForStudents_2018-01-01": "student",
    "DreamSpark_2015-02-01": "student",
}


def check_state(azure: Azure) -> Finding:
    if (state := azure.account.state) != "Enabled":
        return failed(f"It is {state}.", "Settle or reactivate it in the Azure portal.")
    return passed(f"{azure.settings.subscription} is enabled.")


def check_offer(azure: Azure) -> Finding:
    limit = spending_limit(azure.account)
    if why := why_unsuitable(azure.account):
        return failed(f"{why} {limit or ''}".rstrip(), TO_UPGRADE)
    return passed(limit or "It can host Databricks and Flex Consumption, with no spending limit.")


def check_providers(azure: Azure) -> Finding:
    subscription = azure.subscription
    if not (missing := [each for each in PROVIDERS if not subscription.is_registered(each)]):
        return passed(f"All {len(PROVIDERS)} are registered.")
    listed, registering = ", ".join(missing), (f"{each}/register/action" for each in missing)
    is_first = not (azure.settings.storage and azure.has_state)
    if is_first and not subscription.lacks(subscription.scope, registering):
        return passed(f"The first deployment will register {listed}.")
    return failed(f"Not registered: {listed}.", *map(azure.to_register, missing))


def check_region(azure: Azure) -> Finding:
    if not (region := azure.settings.region):
        return unchecked("weir.yml names no `region`.")
    if region not in (regions := azure.subscription.databricks_regions()):
        return _not_in(region, "Databricks", regions)
    try:
        flex = azure.subscription.flex_regions()
    except RefusedError as refusal:  # An empty subscription and the deployer may both be refused.
        return unchecked(f"{region} has Databricks. {refusal}")
    if region not in flex:
        return _not_in(region, "Flex Consumption", regions & flex)
    return passed(f"{region} has Databricks and Flex Consumption.")


def check_names(azure: Azure) -> Finding:
    is_ours = {azure.names.storage: azure.has_lake, azure.names.state_account: azure.has_state}
    to_make = [name for name in is_ours if not is_ours[name]]
    if to_make and not azure.subscription.is_registered(provider := "Microsoft.Storage"):
        return unchecked(
            f"Azure says only once {provider} is registered.", azure.to_register(provider)
        )
    if reasons := [*filter(None, map(azure.subscription.why_unavailable, to_make))]:
        return failed(" ".join(reasons), "Choose another `storage` in weir.yml.")
    states = (f"{name} is {'free' if name in to_make else 'ours'}" for name in is_ours)
    return passed(f"{', and '.join(states)}.")


def check_bill(azure: Azure, budget: Budget | None, today: date) -> Finding:
    """Check that the guard's cost query works, and that the bill's currency can be converted."""
    if offer := _OFFERS_WITHOUT_A_BILL.get(azure.account.offer):
        detail = f"A {offer} subscription has no cost API, so the guard would never see the bill."
        return failed(detail, "Use a pay-as-you-go or an enterprise subscription.")
    _ = azure.groups  # A refusal to list them is no refusal of the bill.
    try:
        currency = currency_of_bill(azure, today)
    except NoChargesError:
        return unchecked("The cost API answers, but has no charges yet to show the currency.")
    except RefusedError as refusal:
        scope = azure.subscription.scope
        if azure.subscription.lacks(scope, ["Microsoft.CostManagement/query/read"]):
            return failed(str(refusal), azure.to_grant("Cost Management Reader", scope))
        return failed(str(refusal))
    if budget is None or currency == budget.currency:
        return passed(f"It can be read, and is in {currency}.")
    if Prices().exchange(currency, budget.currency):
        return passed(f"It can be read, and is converted from {currency} to {budget.currency}.")
    detail = f"It is in {currency}, and Azure has no rate to the budget's {budget.currency}."
    return failed(detail, f"In weir.yml, give `budget` and its `rates` in {currency}.")


def _not_in(region: str, service: str, others: set[str]) -> Finding:
    fix = f"Choose another `region` in weir.yml; {suggest(region, others)}"
    return failed(f"{region} has no {service}.", fix)
