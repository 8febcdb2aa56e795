"""The price list, on a stand-in for Azure's retail prices API."""

import threading
from contextlib import closing
from decimal import Decimal

import pytest

from lakeweir.adapters.azure import retail_prices
from lakeweir.adapters.azure.retail_prices import RetailPrices
from lakeweir.core.errors import ServiceError
from tests.standins.azure.retail_prices import PRICES, SERVERLESS, RetailPriceList
from tests.standins.rest import Reply, RestServer

SQL = "Premium Serverless SQL DBU"
IN_EAST_US = {
    "sql_dbu": Decimal("0.70"),
    "job_dbu": Decimal("0.45"),
    "cluster_dbu": Decimal("0.55"),
    "interactive_dbu": Decimal("0.95"),
    "serving_dbu": Decimal("0.07"),
    "database_dbu": Decimal("0.26"),
    "machine_hour": Decimal("0.30"),
}


@pytest.fixture
def listed(azure):
    return RetailPriceList(azure)


def read(azure, region="eastus", currency="USD"):
    return RetailPrices(azure.url).prices(region, currency)


def test_it_gives_each_ordinary_price_exactly_from_every_page(azure, listed):
    listed.page_size = 4
    assert read(azure) == IN_EAST_US
    assert len(azure.requests) == 6


def test_prices_are_those_of_the_region_and_currency_and_the_rest_is_left_out(azure, listed):
    listed.add("westeurope", SERVERLESS, SQL, "0.91")
    assert read(azure, "westeurope", "EUR") == {"sql_dbu": Decimal("0.728")}


def test_where_several_meters_fit_the_dearest_counts(azure, listed):
    listed.add("eastus", SERVERLESS, "Premium  Jobs Serverless Compute DBU", "0.56")
    listed.add("eastus", SERVERLESS, "Premium Automated Serverless Compute DBU", "0.35")
    assert read(azure)["job_dbu"] == Decimal("0.56")


@pytest.mark.parametrize(
    "fields",
    [
        {"retailPrice": 0},
        {"type": "Reservation"},
        {"type": "DevTestConsumption"},
        {"meterName": "Premium Serverless SQL - Promo DBU"},
        {"meterName": "Premium - Free Trial Serverless SQL DBU"},
    ],
)
def test_a_price_that_not_everybody_pays_is_no_price(azure, listed, fields):
    listed.change(SQL, **fields)
    assert IN_EAST_US.keys() - read(azure).keys() == {"sql_dbu"}


@pytest.mark.parametrize(("currency", "rate"), [("EUR", "0.8"), ("JPY", "160"), ("USD", "1")])
def test_the_exchange_rate_is_the_one_that_the_prices_imply(azure, listed, currency, rate):
    assert RetailPrices(azure.url).per_dollar(currency) == Decimal(rate)


@pytest.mark.parametrize(
    "fields",
    [
        {"retailPrice": "-0.70"},
        {"retailPrice": "0.007"},
        {"retailPrice": "70"},
        {"retailPrice": "NaN"},
        {"retailPrice": None},
        {"retailPrice": ""},
        {"unitOfMeasure": "1 Minute"},
        {"currencyCode": "USD"},
    ],
)
def test_a_price_that_makes_no_sense_is_a_failure(azure, listed, fields):
    listed.change(SQL, **fields)
    with pytest.raises(ServiceError, match=r"makes no sense|strange reply"):
        read(azure, currency="EUR")
    with pytest.raises(ServiceError, match=r"makes no sense|strange reply"):
        RetailPrices(azure.url).per_dollar("EUR")


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (b"<html>Sign in to the proxy</html>", "strange reply"),
        ({"Items": None, "NextPageLink": None}, "strange reply"),
        ({"Items": [{}], "NextPageLink": None}, "strange reply"),
        ({"Items": []}, "strange reply"),
        ({"Items": [], "NextPageLink": None}, "no prices of Databricks in eastus"),
        (Reply(status=429), "status 429"),
        (Reply(status=302, headers={"Location": PRICES}), "status 302"),
    ],
)
def test_a_reply_that_is_no_price_list_is_a_failure_and_is_not_retried(azure, reply, said):
    azure.route("GET", PRICES, lambda _: reply, public=True)
    with pytest.raises(ServiceError, match=said):
        read(azure)
    assert len(azure.requests) == 1


def test_a_link_to_another_server_is_not_followed(azure, listed, certificate):
    with closing(RestServer(certificate=certificate)) as other:
        listed.page_size, listed.link_host = 4, other.url
        with pytest.raises(ServiceError, match="which is not Azure"):
            read(azure)
        assert other.requests == []


def test_a_list_without_an_end_is_a_failure(azure, listed):
    listed.page_size = 0
    with pytest.raises(ServiceError, match="had not ended after 10 pages"):
        read(azure)


def test_a_list_that_hangs_does_not_hold_up_a_kill(azure, monkeypatch):
    released = threading.Event()
    azure.route("GET", PRICES, lambda _: released.wait(20), public=True)
    monkeypatch.setattr(retail_prices, "_PATIENCE_SECONDS", 0.2)
    with pytest.raises(ServiceError, match=r"within 0\.2 seconds|timed out"):
        read(azure)
    released.set()
