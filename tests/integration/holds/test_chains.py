"""Statements that state their balances, one after another."""

from datetime import date
from decimal import Decimal

import pytest

from lakeweir.ingest.holds.history.statements import Dated, gaps
from lakeweir.ingest.holds.profile import Statement
from tests.lakehouse import Lakehouse

RULES = """
source: bank
entities:
  line:
    kind: lines
    files_overlap: true
    currency: {code: GBP}
    columns: {day: date, text: text, amount: money}
"""
# Each statement is "first day, last day, opening, closing, [account]". Then those after a gap.
CHAINS = {
    "whole": (["1 5 10 20", "6 9 20 15", "12 14 15 40"], []),
    "one is missing": (["1 5 10 20", "12 14 15 40", "15 16 40 41"], [1]),
    "two are missing": (["1 2 1 2", "5 6 3 4", "9 9 5 6"], [1, 2]),
    "the balance comes back later": (["1 2 10 20", "5 6 30 10", "7 8 10 30"], [1]),
    "downloads that overlap": (["1 5 10 20", "4 9 17 15", "10 14 15 40"], []),
    "a month and its weeks": (["1 28 10 50", "1 7 10 20", "15 21 30 40", "29 30 50 60"], []),
    "two accounts that say not which": (["1 5 1 2", "2 4 7 8", "6 9 2 3", "10 11 8 9"], []),
    "an account that is opened later": (["1 5 1 2 a", "6 9 70 80 b"], []),
    "one of two accounts has a gap": (["1 5 1 2 a", "1 9 7 8 b", "8 9 3 4 a"], [2]),
}


def sent(number, text):
    first, last, opening, closing, *account = text.split()
    balances = {"opening": Decimal(opening), "closing": Decimal(closing)}
    statement = Statement(row=1, account="".join(account) or None, **balances)
    return Dated(date(2026, 3, int(first)), date(2026, 3, int(last)), str(number), "f", statement)


@pytest.mark.parametrize("name", CHAINS)
def test_a_gap_is_found_in_any_order(name):
    texts, after_gaps = CHAINS[name]
    statements = [sent(number, text) for number, text in enumerate(texts)]
    for order in (statements, statements[::-1]):
        assert [int(after.delivery) for _, after in gaps(order)] == after_gaps


def month(number, opening, labels=("Opening balance", "Closing balance"), more=""):
    return (
        f"day,text,amount{more and ',ccy'}\n,{labels[0]},{opening}.00{more}\n"
        f"2026-0{number}-03,Rent,-{number}0.00{more}\n2026-0{number}-20,Sale,{number}5.00{more}\n"
        f",{labels[1]},{opening + 5}.00{more}\n"
    )


def test_a_missing_statement_is_a_problem_until_it_comes(tmp_path):
    bank = Lakehouse(tmp_path, RULES)
    bank.drop("line", "january", month(1, 100))
    bank.drop("line", "march", month(3, 110))
    bank.drop("line", "may", month(5, 120, ("Saldo 1.5.", "Saldo 31.5.")))
    problems = bank.run(status=1)["problems"]
    assert [problem["cause"] for problem in problems] == ["STATEMENT_GAP"] * 2
    assert "opens at 110.00, and " in problems[0]["detail"]
    assert bank.value("select sum(amount) from silver.line") == 15

    bank.drop("line", "february", month(2, 105))
    bank.weir("delivery", "release", "line", "may", "--reason", "the bank has no April")
    bank.run()


def test_the_rule_for_a_new_currency_column_keeps_the_earlier_files(tmp_path):
    bank = Lakehouse(tmp_path, RULES)
    bank.drop("line", "january", month(1, 100))
    bank.drop("line", "february", month(2, 900, more=",USD"))
    (problem,) = bank.run(status=1)["problems"]
    rule = "ccy: {type: text, default: GBP}"
    assert f"declare `{rule}` and set `currency: {{column: ccy}}`" in problem["detail"]

    bank.edit("rules/rules.yml", "{code: GBP}", "{column: ccy}")
    bank.edit("rules/rules.yml", "amount: money", f"amount: money, {rule}")
    bank.drop("line", "march", month(3, 5000, more=",JPY").replace("ccy", "Währung"))
    (problem,) = bank.run(status=1)["problems"]
    assert (problem["subject"], problem["cause"]) == ("line march is held", "OTHER_CURRENCY")
    sums = bank.rows("select ccy, sum(amount) from silver.line group by 1 order by 1")
    assert sums == [("GBP", 5), ("USD", 5)]


BANK_RULES = """
source: bank
entities:
  line:
    kind: lines
    files_overlap: true
    currency: {code: EUR}
    balance: {column: balance, amount: amount, per: account, order_by: []}
    columns: {account: text, booking_date: date, amount: money, balance: money}
"""


def test_a_running_balance_does_not_hide_a_gap_beside_a_statement_without_entries(tmp_path):
    def deliver(day, opening, closing):
        entry = f":61:26060{day}C{closing - opening},NTRFNONREF\n" * (opening != closing)
        text = f":60F:C26060{day}EUR{opening},\n{entry}:62F:C26060{day}EUR{closing},\n"
        bank.write(f"{day}.sta", f":20:1\n:25:1\n:28C:{day}\n{text}")
        assert bank.weir("deliver", "line", bank.root / f"{day}.sta").status == 0

    bank = Lakehouse(tmp_path, BANK_RULES)
    deliver(1, 0, 10)
    deliver(3, 30, 30)
    (problem,) = bank.run(status=1)["problems"]
    assert (problem["cause"], "opens at 30" in problem["detail"]) == ("STATEMENT_GAP", True)

    deliver(2, 10, 30)
    bank.run()
    assert bank.value("select sum(amount) from silver.line") == 30
