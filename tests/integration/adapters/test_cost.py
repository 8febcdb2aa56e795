import threading
import time
from contextlib import closing
from datetime import date, timedelta
from decimal import Decimal

import pytest
from azure.identity import AzureCliCredential, CredentialUnavailableError

from lakeweir.adapters.azure import cost
from lakeweir.adapters.azure.cost import CostManagement
from lakeweir.core.errors import ServiceError
from lakeweir.guard.ports import Charges, Meter, ThrottledError
from tests.standins.azure.cost import METERS, QUERY, Bill
from tests.standins.azure.identity import MadeUpCredential, signed_in_az
from tests.standins.azure.management import SUBSCRIPTION, ManagementServer
from tests.standins.rest import Reply

FIRST, DAY, LAST = date(2026, 5, 1), date(2026, 5, 12), date(2026, 5, 31)
GROUPS = ["weir-dev", "Weir-Dev-Managed"]


@pytest.fixture
def bill(azure):
    return Bill(azure)


def read(azure, first=FIRST, last=LAST, credential=None, subscription=SUBSCRIPTION):
    feed = CostManagement(credential or MadeUpCredential(), subscription, azure.url)
    return feed.charges(GROUPS, first, last)


def test_one_query_gives_the_named_groups_and_days_and_no_others(azure, bill):
    bill.charge(FIRST, 1)
    bill.charge(LAST, 2, Meter.MACHINES, group="weir-dev-managed")
    bill.charge(LAST, 40, group="somebody-else")
    bill.charge(FIRST - timedelta(days=1), 80)
    assert read(azure) == Charges("USD", {FIRST: {Meter.SQL: 1}, LAST: {Meter.MACHINES: 2}})
    assert len(azure.requests) == 1


def test_meters_are_sorted_by_azures_names_for_them(azure, bill):
    meters = {names: meter for meter, names in METERS.items()} | {
        ("Azure Databricks", "Premium SQL Analytics DBU"): Meter.SQL,
        ("Azure Databricks", "Premium Jobs Compute Photon DBU"): Meter.JOBS,
        ("Azure Databricks", "Premium Pro Compute Delta Live Tables DBU"): Meter.JOBS,
        ("Azure Databricks", "Premium All-Purpose Photon DBU"): Meter.CLUSTERS,
        ("Azure Databricks", "Premium Jobs Serverless Compute DBU"): Meter.JOBS,
        ("Azure Databricks", "Premium All-Purpose Serverless Compute DBU"): Meter.INTERACTIVE,
        ("Azure Databricks", "Launch Charge Serverless Realtime Inferencing DBU"): Meter.SERVING,
        ("Azure Databricks", "Premium Serverless Real-Time Inference DBU"): Meter.SERVING,
        ("Azure Databricks", "Premium Model Serving for Anthropic DBU"): Meter.SERVING,
        ("Azure Databricks", "Premium Model Training DBU"): Meter.SERVING,
        ("Azure Databricks", "Premium Databricks Storage Unit DSU"): Meter.OTHER,
        ("Storage", "P15 LRS Disk"): Meter.MACHINES,
        ("Virtual Network", "Standard IPv4 Static Public IP"): Meter.NAT,
        ("Virtual Network", "Standard Private Endpoint"): Meter.OTHER,
        ("SQL Database", "SQL License"): Meter.OTHER,
        ("", ""): Meter.OTHER,
    }
    for days, names in enumerate(meters):
        bill.charge(FIRST + timedelta(days), 1, names)
    assert dict(zip(meters, (m for (m,) in read(azure).days.values()), strict=True)) == meters


@pytest.mark.parametrize("total", ["Cost", "PreTaxCost", "totalCost"])
def test_three_pages_with_columns_in_another_order_give_the_exact_total(azure, bill, total):
    bill.page_size, bill.columns = 1, ["Currency", "Meter", "UsageDate", "MeterCategory", total]
    for name, amount in {"Blobs": "0.1", "Queues": "0.2", "Refund": "-0.00000004"}.items():
        bill.charge(DAY, amount, ("Storage", name))
    assert read(azure).days == {DAY: {Meter.OTHER: Decimal("0.29999996")}}
    assert len(azure.requests) == 3


def test_more_than_a_month_is_read_whole_and_once(azure, bill):
    days = [date(2026, 1, 20) + timedelta(n) for n in range(45)]
    for day in days:
        bill.charge(day, 1)
    assert read(azure, date(2025, 12, 1), days[-1]).days == {day: {Meter.SQL: 1} for day in days}


@pytest.mark.parametrize("status", [204, 200])
def test_an_empty_answer_is_not_zero_whatever_earlier_months_hold(azure, bill, status):
    bill.when_empty = status
    bill.charge(date(2026, 4, 10), 5)
    with pytest.raises(ServiceError, match=r"no charges for Weir-Dev-Managed, weir-dev.*72 hours"):
        read(azure, first=date(2026, 4, 1))


@pytest.mark.parametrize(
    ("quotas", "wait"), [({"qpu": 7, "entity": 45, "tenant": 9}, 45), ({}, 60)]
)
def test_throttling_gives_the_longest_wait_and_is_not_retried(azure, bill, quotas, wait):
    bill.throttle(**quotas)
    with pytest.raises(ThrottledError) as raised:
        read(azure)
    assert (raised.value.wait, len(azure.requests)) == (timedelta(seconds=wait), 1)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply({}, 429, {"Retry-After": 600}), "a pause of 600 s"),
        (Reply({}, 503, {"Retry-After": 600}), "could not read the bill"),
        (Reply(b"", 204), "page of the bill is missing"),
        (Reply({}), "page of the bill is missing"),
        (Reply(b"<html>"), "read the bill"),
    ],
)
def test_a_later_page_that_fails_gives_no_partial_total(azure, reply, message):
    def pages(request, _):
        link = f"{azure.url}{request.path}?page=2"
        return reply if "page" in request.fields else {"properties": {"nextLink": link}}

    azure.route("POST", QUERY, pages)
    with pytest.raises(ServiceError, match=message):
        read(azure)
    assert len(azure.requests) == 2


def test_the_token_is_not_sent_to_a_next_page_elsewhere(azure, bill, certificate):
    bill.charge(FIRST, 1)
    bill.charge(LAST, 1)
    with closing(ManagementServer(certificate)) as elsewhere:
        bill.page_size, bill.link_host = 1, elsewhere.url
        with pytest.raises(ServiceError, match="which is not Azure"):
            read(azure)
        assert elsewhere.requests == []


def test_pages_without_end_are_an_error(azure, bill):
    bill.charge(DAY, 1)
    bill.page_size = 0
    with pytest.raises(ServiceError, match="had not ended"):
        read(azure)


def test_the_bill_is_in_its_own_currency_and_two_are_not_added(azure, bill):
    bill.currency = "EUR"
    bill.charge(DAY, 1)
    assert read(azure).currency == "EUR"
    bill.charge(LAST, 1, currency="USD")
    with pytest.raises(ServiceError, match="mixes EUR and USD"):
        read(azure)


def test_a_missing_column_is_named(azure, bill):
    bill.charge(DAY, 1)
    bill.columns.remove("Cost")
    with pytest.raises(ServiceError, match=r"strange reply.*cost"):
        read(azure)


@pytest.mark.parametrize(
    ("status", "advice"),
    [(401, "Cost Management Reader"), (403, "Cost Management Reader"), (422, "student offers")],
)
def test_a_refusal_says_what_to_do(azure, bill, status, advice):
    azure.fail(QUERY, status)
    with pytest.raises(ServiceError, match=advice):
        read(azure)


def test_an_unknown_subscription_is_named(azure, bill):
    with pytest.raises(ServiceError, match=r"SubscriptionNotFound.*'mistyped'"):
        read(azure, subscription="mistyped")


def test_a_sign_in_that_hangs_does_not_hold_up_a_kill(azure, bill, monkeypatch):
    released = threading.Event()

    class Stuck:
        def get_token(self, *_, **__):
            released.wait(20)
            raise CredentialUnavailableError("Nobody is signed in.")

    monkeypatch.setattr(cost, "_PATIENCE_SECONDS", 0.2)
    start = time.monotonic()
    with pytest.raises(ServiceError, match=r"within 0\.2 seconds"):
        read(azure, credential=Stuck())
    assert time.monotonic() - start < 10
    released.set()
    monkeypatch.setattr(cost, "_PATIENCE_SECONDS", 30)
    with pytest.raises(ServiceError, match="Nobody is signed in"):
        read(azure, credential=Stuck())


def test_a_person_signed_in_with_az_can_read_the_bill(azure, bill, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", signed_in_az(tmp_path)["PATH"])
    bill.charge(DAY, 3)
    assert read(azure, credential=AzureCliCredential()).days == {DAY: {Meter.SQL: 3}}
