"""Built-in list prices and exchange rates, which need no call to Azure."""

from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple


class IdlePrice(NamedTuple):
    item: str
    monthly: str
    """The list price in USD for a month of 730 hours. For usage billing it is an estimate."""
    usual: int
    """How many of these resources a default deployment with a NAT gateway has."""
    rate: str = "fixed_per_day"


LOG_ALERT = "azurerm_monitor_scheduled_query_rules_alert_v2"
IDLE_PRICES = {
    "azurerm_nat_gateway": IdlePrice("NAT gateway", "32.85", 1, "nat_per_day"),
    "azurerm_public_ip": IdlePrice("Public IP", "3.65", 1, "nat_per_day"),
    "azurerm_private_endpoint": IdlePrice("Private endpoint", "7.30", 0),
    "azurerm_private_dns_zone": IdlePrice("Private DNS zone", "0.50", 0),
    "azurerm_function_app_flex_consumption": IdlePrice("Function timers, estimated", "2.00", 1),
    "azurerm_storage_account": IdlePrice("Storage account's requests, estimated", "0.30", 3),
    "azurerm_log_analytics_workspace": IdlePrice("Logs, estimated", "0.50", 1),
    LOG_ALERT: IdlePrice("Log alert", "0.50", 5),
    "azurerm_logic_app_workflow": IdlePrice("The second line's looks", "1.10", 1),
    "azurerm_databricks_workspace": IdlePrice("Workspace, with its compute off", "0.00", 1),
}

ROUGHLY_PER_DOLLAR = {
    "AUD": Decimal("1.5"),
    "BRL": Decimal("6"),
    "CAD": Decimal("1.44"),
    "CHF": Decimal("0.84"),
    "CNY": Decimal("6.7"),
    "DKK": Decimal("6.8"),
    "EUR": Decimal("0.91"),
    "GBP": Decimal("0.76"),
    "INR": Decimal("93"),
    "JPY": Decimal("159"),
    "KRW": Decimal("1350"),
    "NOK": Decimal("9.8"),
    "NZD": Decimal("1.84"),
    "RUB": Decimal("85"),
    "SEK": Decimal("10.3"),
    "TWD": Decimal("31"),
    "USD": Decimal("1"),
}
"""Rough exchange rates per USD for the currencies of Azure's price list, as of November 2026."""


def per_day(resources: Iterable[IdlePrice]) -> dict[str, Decimal]:
    """Add up the resources' daily cost, by its key in `budget.rates`."""
    monthly: dict[str, Decimal] = {}
    for each in resources:
        monthly[each.rate] = monthly.get(each.rate, 0) + Decimal(each.monthly)
    return {rate: round(cost * 24 / 730, 3) for rate, cost in monthly.items()}


USUAL_PER_DAY = per_day(each for each in IDLE_PRICES.values() for _ in range(each.usual))
