"""The summaries against the glossary, worked out here in plain Python."""

import shutil
from collections import Counter
from csv import DictReader
from datetime import date, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from tests.lakehouse import Lakehouse, weir

# Malta is two hours ahead of UTC in June, so its business day turns at 02:00 UTC. London's turns
# at 23:00 UTC. Both operators use the same ids, and `nobody` is in no snapshot.
FILES = {
    "operator": """\
operator_id,name,currency,time_zone,cutoff_hours,duty_rate
uk,Ridge,GBP,Europe/London,0,0.21
mt,Ridge Europe,EUR,Europe/Malta,4,0.05
""",
    "casino_round": """\
operator_id,provider,round_id,player_id,game_id,status,placed_at,settled_at,updated_at,currency,\
cash_stake,bonus_stake,cash_win,bonus_win,jackpot_contribution
uk,a,1,p,g,settled,2026-06-09 12:00Z,2026-06-09 12:01Z,2026-06-09 12:01Z,GBP,10.10,0,2.50,0,0.10
uk,a,2,p,g,settled,2026-06-09 22:59Z,2026-06-09 23:00Z,2026-06-09 23:00Z,GBP,1.00,2.00,0,7.00,0
uk,a,3,p,g,void,2026-06-09 13:00Z,2026-06-09 13:01Z,2026-06-09 13:01Z,GBP,40.00,0,0,0,0
uk,a,4,p,g,open,2026-06-09 14:00Z,,2026-06-09 14:00Z,GBP,80.00,0,0,0,0
mt,a,1,p,g,settled,2026-06-10 01:58Z,2026-06-10 01:59Z,2026-06-10 01:59Z,EUR,0.20,0,0,0,0
mt,a,2,p,g,settled,2026-06-10 02:00Z,2026-06-10 02:01Z,2026-06-10 02:01Z,EUR,5.00,0,1.25,0,0
nobody,a,1,p,g,settled,2026-06-09 23:30Z,2026-06-09 23:31Z,2026-06-09 23:31Z,GBP,3.00,0,0,0,0
""",
    "sports_bet": """\
operator_id,bet_id,player_id,status,placed_at,settled_at,updated_at,currency,\
stake,free_bet_stake,payout
uk,1,p,won,2026-06-09 10:00Z,2026-06-11 20:00Z,2026-06-11 20:00Z,GBP,10.00,0,25.50
uk,1,p,placed,2026-06-09 10:00Z,,2026-06-09 10:00Z,GBP,10.00,0,0
uk,2,p,placed,2026-06-09 11:00Z,,2026-06-09 11:00Z,GBP,20.00,0,0
uk,3,p,placed,2026-06-09 12:00Z,,2026-06-09 12:00Z,GBP,40.00,0,0
uk,3,p,void,2026-06-09 12:00Z,2026-06-10 12:00Z,2026-06-10 12:00Z,GBP,40.00,0,0
uk,4,p,lost,2026-06-09 13:00Z,2026-06-09 15:00Z,2026-06-09 15:00Z,GBP,0,5.00,0
mt,1,p,cashed_out,2026-06-10 01:59Z,2026-06-10 02:00Z,2026-06-10 02:00Z,EUR,8.00,0,6.10
""",
    "payment": """\
operator_id,payment_id,player_id,kind,status,paid_at,gateway,gateway_reference,currency,amount
uk,1,p,deposit,completed,2026-06-09 09:00Z,g,1,GBP,100.10
uk,2,p,deposit,declined,2026-06-09 09:01Z,g,2,GBP,500.00
uk,3,p,withdrawal,completed,2026-06-09 18:00Z,g,3,GBP,30.00
uk,4,p,refund,completed,2026-06-09 22:59Z,g,4,GBP,0.20
uk,5,p,chargeback,completed,2026-06-09 23:00Z,g,5,GBP,15.00
mt,1,p,deposit,completed,2026-06-10 01:59Z,g,6,EUR,50.00
mt,2,p,deposit,completed,2026-06-10 02:00Z,g,7,EUR,70.00
""",
}
PRODUCTS = {
    "daily_casino": ("casino_round", "round_id", "cash_stake bonus_stake", "cash_win bonus_win"),
    "daily_sportsbook": ("sports_bet", "bet_id", "stake free_bet_stake", "payout"),
}


@pytest.fixture(scope="module")
def lakehouse(tmp_path_factory):
    root = tmp_path_factory.mktemp("glossary")
    assert weir("init", root, "--example", "lumen-ridge").status == 0
    (root / "rules/retail.yml").unlink()
    shutil.rmtree(root / "dbt/models/gold/retail")
    shutil.rmtree(root / "dbt/seeds", ignore_errors=True)
    lakehouse = Lakehouse(root)
    for entity, text in FILES.items():
        day = "2026-06-01" if entity == "operator" else "2026-06-11"
        lakehouse.drop(entity, day, text, as_of=f"{day}T12:00:00Z")
    # With no wallet and no gateway, the business checks fail.
    lakehouse.run("--as-of", "2026-06-12T06:00Z", status=1)
    return lakehouse


def records(entity):
    return list(DictReader(FILES[entity].splitlines()))


def group_of(row, time):
    clocks = {each["operator_id"]: each for each in records("operator")}
    clock = clocks.get(row["operator_id"], {"time_zone": "Europe/London", "cutoff_hours": 0})
    local = datetime.fromisoformat(row[time]).astimezone(ZoneInfo(clock["time_zone"]))
    day = local.date() - timedelta(days=local.hour < int(clock["cutoff_hours"]))
    return day, row["operator_id"], row["currency"]


def latest(entity, identifier):
    in_order = sorted(records(entity), key=lambda row: row["updated_at"])
    return {(row["operator_id"], row[identifier]): row for row in in_order}.values()


def total(row, columns):
    return sum(Decimal(row[column]) for column in columns.split())


def reported(lakehouse, summary, figure):
    query = f"select business_day, operator_id, currency, {figure} from gold.{summary}"
    return {tuple(group): amount for *group, amount in lakehouse.rows(query) if amount}


@pytest.mark.parametrize("summary", PRODUCTS)
def test_handle_is_stakes_without_voids_on_the_day_placed(lakehouse, summary):
    entity, identifier, stakes, _ = PRODUCTS[summary]
    handle = Counter()
    for row in latest(entity, identifier):
        if row["status"] != "void":
            handle[group_of(row, "placed_at")] += total(row, stakes)

    assert reported(lakehouse, summary, "handle") == handle


@pytest.mark.parametrize("summary", PRODUCTS)
def test_ggr_is_settled_stakes_less_winnings_on_the_day_settled(lakehouse, summary):
    entity, identifier, stakes, winnings = PRODUCTS[summary]
    ggr = Counter()
    for row in latest(entity, identifier):
        if row["status"] not in ("open", "placed", "void"):
            ggr[group_of(row, "settled_at")] += total(row, stakes) - total(row, winnings)

    assert reported(lakehouse, summary, "ggr") == ggr


def test_net_deposits_are_deposits_less_all_that_went_back(lakehouse):
    net = Counter()
    for row in records("payment"):
        if row["status"] == "completed":
            sign = 1 if row["kind"] == "deposit" else -1
            net[group_of(row, "paid_at")] += sign * Decimal(row["amount"])

    assert reported(lakehouse, "daily_payments", "net_deposits") == net
    assert net[date(2026, 6, 9), "mt", "EUR"] == 50, "03:59 in Malta is still the day before"


def test_ngr_is_ggr_less_bonus_cost_jackpot_contributions_and_duty(lakehouse):
    ngr = reported(lakehouse, "daily_casino", "ngr")
    # 10.10 - 2.50 in cash, less 0.10 for the jackpot, and 21% duty of 1.596, which rounds up.
    assert ngr[date(2026, 6, 9), "uk", "GBP"] == Decimal("5.90")
    # GGR is -4.00, of which -5.00 was bonus play. Duty is due on the 1.00 in cash.
    assert ngr[date(2026, 6, 10), "uk", "GBP"] == Decimal("0.79")
    # A lost free bet is all GGR, and all bonus cost.
    assert (date(2026, 6, 9), "uk", "GBP") not in reported(lakehouse, "daily_sportsbook", "ngr")
