"""Made-up price lists, for regions from the cheapest to the dearest."""

from decimal import Decimal

_CHEAPEST_AND_DEAREST = {
    "sql_dbu": ("0.70", "1.09"),
    "job_dbu": ("0.45", "0.65"),
    "interactive_dbu": ("0.95", "1.14"),
    "serving_dbu": ("0.07", "0.112"),
}
REGIONS = {
    "eastus": "0.70",
    "canadacentral": "0.78",
    "southeastasia": "0.88",
    "westeurope": "0.91",
    "northeurope": "0.91",
    "uksouth": "0.95",
    "australiaeast": "0.95",
    "japaneast": "1.00",
    "brazilsouth": "1.09",
}
"""The USD price of a warehouse DBU, by region. The other prices are interpolated from it."""
# Unlike the guard's own rough rates, so that it shows which it went by.
_PER_DOLLAR = {"EUR": "0.84", "GBP": "0.73", "JPY": "161", "INR": "93", "USD": "1"}


def per_dollar(currency: str) -> Decimal:
    return Decimal(_PER_DOLLAR.get(currency, "1.3"))


def list_prices(region: str, currency: str) -> dict[str, Decimal]:
    ranges = {name: tuple(map(Decimal, ends)) for name, ends in _CHEAPEST_AND_DEAREST.items()}
    least, most = ranges["sql_dbu"]
    along, rate = (Decimal(REGIONS[region]) - least) / (most - least), per_dollar(currency)
    return {
        name: round((low + (high - low) * along) * rate, 6) for name, (low, high) in ranges.items()
    }
