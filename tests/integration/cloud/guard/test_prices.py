"""Prices and exchange rates, from Azure's list to the guard's figures."""

from datetime import timedelta
from decimal import Decimal

from lakeweir.cli.commands.report import read_spend
from lakeweir.cli.session import CloudSession
from lakeweir.core.records import replace_record
from lakeweir.guard.estimate.usage import USAGE, Usage
from lakeweir.guard.ports import Meter
from tests.standins.azure.retail_prices import PRICES

SQL = "Premium Serverless SQL DBU"


def price_of(status, meter):
    (found,) = (each for each in status["prices"]["meters"] if each["meter"] == meter)
    return found["price"], found["source"], found["factor"]


def test_prices_are_read_once_a_month_and_status_says_whose_they_are(guarded):
    guarded.price_list.change(SQL, retailPrice="0.91")
    guarded.compute_api.add_warehouse("bi", cluster_size="2X-Small")
    guarded.tick()
    guarded.price_list.change(SQL, retailPrice="0.95")
    guarded.tick(hours=1)
    status = guarded.status()
    assert (status["burn_per_hour"], price_of(status, "sql")) == ("3.64", ("0.91", "Azure", "1.00"))
    assert "Prices are Azure's for eastus, as of 2026-06-10" in guarded.dev("guard", "status").out
    guarded.tick(days=21)
    assert price_of(guarded.status(), "sql")[0] == "0.95"


def test_without_the_list_it_goes_by_the_dearest_region_and_says_so(guarded):
    guarded.azure.fail(PRICES)
    assert (guarded.tick(), guarded.mail()) == (["warning"], ["Azure's prices cannot be read"])
    status = guarded.status()
    assert (price_of(status, "sql")[:2], status["prices"]["region"]) == (("1.09", "default"), None)
    assert "status 503" in status["doubts"][0]
    assert [guarded.tick(hours=6) for _ in range(2)] == [["resolved"], []]
    assert (price_of(guarded.status(), "sql")[0], guarded.status()["doubts"]) == ("0.70", [])


def test_a_bill_in_another_currency_is_converted_and_can_kill(guarded):
    guarded.bill.currency = "JPY"
    guarded.charge(8000)
    assert [guarded.tick(hours=1) for _ in range(2)] == [[], []]
    status = guarded.status()
    assert (status["billed"], status["prices"]["exchange_rate"]) == ("50.00", "0.00625")
    assert "no deployment has converted its amount" in status["doubts"][0]
    assert "counts at 0.00625 USD each (Azure's own)" in guarded.dev("guard", "status").out
    assert guarded.dev("guard", "tick").status == 0
    guarded.charge(22_400)
    assert "kill" in guarded.tick(hours=1)


def test_a_budget_in_euros_needs_no_rates(guarded):
    guarded.configure(budget={"monthly": 200, "currency": "EUR"})
    guarded.bill.currency = "EUR"
    assert guarded.tick() == []
    status = guarded.status()
    assert [price_of(status, meter)[0] for meter in ("sql", "nat")] == ["0.56", "0.96"]
    assert status["doubts"] == []


def test_a_budget_that_changes_its_currency_is_not_held_against_the_old_amounts(guarded):
    guarded.configure(budget={"monthly": 32_000, "currency": "JPY"}, teardown=True)
    guarded.bill.currency = "JPY"
    guarded.charge(8000)
    guarded.tick()
    guarded.configure(budget={"monthly": 200})
    assert (guarded.tear(minutes=5), guarded.tick()) == ([], [])
    assert guarded.status()["billed"] == "50.31"


def test_what_the_last_release_stored_is_repriced_once_and_not_corrected_as_well(guarded):
    """Ten DBUs a day, which it took to cost 0.70 each, and which were billed at 0.91."""
    guarded.price_list.change(SQL, retailPrice="0.91")
    days = [guarded.now.date() - timedelta(ago) for ago in range(1, 9)]
    old = Usage.first(guarded.now - timedelta(days=9)).changed(
        ticked_at=guarded.now,
        read_at=guarded.now,
        payable={day: {Meter.SQL: Decimal(7)} for day in days},
        listed={day: {Meter.SQL: {"warehouse bi": Decimal(7)}} for day in days},
    )
    replace_record(guarded.lake, USAGE, old)
    for ago in range(3, 9):
        guarded.charge("9.10", days_ago=ago)
    for _ in range(2):
        assert guarded.tick(hours=1) == []
        status = guarded.status()
        assert (status["spend"], status["estimated"]) == ("72.80", "72.80")
        assert price_of(status, "sql") == ("0.91", "Azure", "1.00")
    assert status["drivers"] == [{"name": "warehouse bi", "meter": "sql", "at_list_price": "72.80"}]


def test_the_report_and_status_agree_on_an_estimate_that_the_bill_has_corrected(guarded):
    guarded.tick(days=-8)
    for _ in range(7):
        guarded.wait(days=1)
        guarded.compute_api.add_run(guarded.job, ended=guarded.now + timedelta(hours=1))
        guarded.charge("2.34", Meter.JOBS)
        guarded.tick(hours=2)
    status, spend = guarded.status(), read_spend(CloudSession(guarded.root, "dev"))
    assert (price_of(status, "jobs"), status["estimated"]) == (("0.45", "Azure", "1.30"), "16.38")
    assert str(spend.days[-1].estimated) == status["estimated"]
    assert str(spend.spend) == status["spend"]
