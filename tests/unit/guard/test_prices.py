"""Which prices the guard goes by, and when it asks for new ones."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from lakeweir.core.errors import ServiceError
from lakeweir.guard.estimate.prices import Prices, rates_of, sources_of
from lakeweir.project.settings.budget import Budget, DeclaredBudget
from lakeweir.project.settings.environments import Environment

NOW = datetime(2026, 6, 10, 12, tzinfo=UTC)
RATES = {"USD": Decimal(1), "EUR": Decimal("0.8"), "GBP": Decimal("0.5")}


class Listed:
    def prices(self, region, currency):
        return {"sql_dbu": Decimal("0.91") * RATES[currency], "job_dbu": RATES[currency] / 2}

    def per_dollar(self, currency):
        return RATES[currency]


class Down:
    def prices(self, region, currency):
        raise ServiceError("It is down.")


def budget(currency="USD", **rates):
    return Budget.of(DeclaredBudget(monthly=20_000, currency=currency, rates=rates))


def read(*currencies):
    deployed = Prices(idle={"fixed_per_day": "0.75"}, azure_budget_in="GBP")
    return deployed.read_again(Listed(), "westeurope", currencies, NOW)


def test_weir_yml_goes_before_azure_and_azure_before_the_dearest_region():
    given = budget("EUR", job_dbu="0.1"), "westeurope", read("EUR")
    rates, sources = rates_of(*given), sources_of(*given)
    names = ("job_dbu", "sql_dbu", "fixed_per_day", "interactive_dbu")
    assert [(getattr(rates, name), sources[name]) for name in names] == [
        (Decimal("0.1"), "weir.yml"),
        (Decimal("0.728"), "Azure"),
        (Decimal("0.6"), "deployment"),
        (Decimal("0.912"), "default"),
    ]


@pytest.mark.parametrize(("currency", "price"), [("USD", "1.09"), ("JPY", "173.31")])
def test_before_any_reading_prices_are_the_dearest_regions(currency, price):
    assert rates_of(budget(currency), "eastus", Prices()).sql_dbu == Decimal(price)


@pytest.mark.parametrize(("region", "price"), [("uksouth", "1.09"), (None, "0.91")])
def test_prices_hold_only_for_their_region_which_weir_yml_need_not_name(region, price):
    assert rates_of(budget(), region, read("USD")).sql_dbu == Decimal(price)


def test_the_deployed_region_is_read_again_where_weir_yml_names_none():
    again = read("USD").read_again(Listed(), None, ("EUR",), NOW)
    assert (again.region, again.listed["sql_dbu"]) == ("westeurope", Decimal("0.728"))
    assert (again.is_due(None, ("EUR",), NOW), again.azure_budget_in) == (False, "GBP")


@pytest.mark.parametrize(
    ("region", "currencies", "days", "is_due"),
    [
        ("westeurope", ("EUR",), 20, False),
        ("westeurope", ("EUR", "USD"), 0, False),
        ("westeurope", ("EUR", "HKD"), 0, False),
        ("westeurope", ("EUR",), 21, True),
        ("uksouth", ("EUR",), 0, True),
        ("westeurope", ("USD",), 0, True),
        ("westeurope", ("EUR", "GBP"), 0, True),
    ],
)
def test_they_are_due_in_a_new_month_region_or_currency(region, currencies, days, is_due):
    assert read("EUR").is_due(region, currencies, NOW + timedelta(days)) == is_due


def test_a_failure_keeps_what_was_known_and_is_tried_again_in_six_hours():
    asked, july = ("westeurope", ("USD",)), NOW + timedelta(days=21)
    failed = read("USD").read_again(Down(), *asked, july)
    assert rates_of(budget(), "westeurope", failed).sql_dbu == Decimal("0.91")
    assert [failed.is_due(*asked, july + timedelta(hours=h)) for h in (5, 6)] == [False, True]
    assert (failed.failure, failed.read_again(Listed(), *asked, july).failure) == (
        "It is down.",
        "",
    )


def test_two_currencies_are_exchanged_through_the_dollar():
    prices = read("EUR", "GBP")
    assert (prices.exchange("GBP", "EUR"), prices.exchange("HKD", "EUR")) == (Decimal("1.6"), None)
    assert rates_of(budget("GBP"), "westeurope", prices).sql_dbu == Decimal("0.455")


def test_in_a_currency_that_azure_does_not_list_the_rest_follows_the_given_prices():
    others = ("job_dbu", "cluster_dbu", "machine_hour", "fixed_per_day", "nat_per_day")
    pesos, prices = budget("MXN", sql_dbu=14, **dict.fromkeys(others, 1)), read("MXN")
    assert rates_of(pesos, "westeurope", prices).interactive_dbu == Decimal("22.8")
    assert (prices.failure, prices.is_due("westeurope", ("MXN",), NOW)) == ("", False)


def test_only_the_public_cloud_has_a_price_list_unless_one_is_named():
    own = {"management": "https://127.0.0.1:8443"}
    urls = [Environment(**each).prices_url for each in ({}, own, own | {"prices": "https://[::1]"})]
    assert urls == ["https://prices.azure.com", None, "https://[::1]"]
