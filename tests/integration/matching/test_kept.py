"""Stored items that are updated run after run give what adding everything up afresh does."""

from datetime import timedelta
from decimal import Decimal
from random import Random

import pytest

from lakeweir.adapters.local.folder import FolderStore
from lakeweir.project.rules.business import BusinessCheck
from lakeweir.reconcile.changes import Changes
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.matching.decisions import WriteOff
from lakeweir.reconcile.matching.matcher import Matcher
from lakeweir.reconcile.matching.timing import Timing
from lakeweir.reconcile.memory import Kept, Memory
from lakeweir.reconcile.queries import Queries
from tests.unit.reconcile.matching.conftest import AS_OF, breaks
from tests.unit.reconcile.matching.test_items import LONDON, NOW, SIDES, TWO_DAYS, decision, select

KINDS = {
    "booked alike": {"per": "gateway"},
    "without counterparties": {},
    "due later": {"per": "gateway", "due": TWO_DAYS},
}
KEYS = [*"abcdefgh", "-"]


class Books:
    """Few keys and days, so that items meet, part and move all the time."""

    def __init__(self, seed):
        self.random, self.now, self.decisions = Random(seed), NOW, []
        self.lines = {side: [] for side in SIDES}
        for _ in range(8):
            self.book_on_both_sides()

    def line(self):
        pick = self.random.choice
        day = pick(["01", "02", "05", "08", "09", "10", "11", "2026-07-11"])
        return f"{pick(KEYS)} {pick('xxxy')} {day} {pick(['5', '5', '10', '-5', 'null'])}"

    def book_on_both_sides(self):
        line = self.line().replace("null", "7")
        for lines in self.lines.values():
            lines.append(line)

    def book_on_one_side(self):
        self.lines[self.random.choice(SIDES)].append(self.line())

    def take_back(self):
        lines = self.lines[self.random.choice(SIDES)]
        lines.remove(self.random.choice(lines))

    def settle(self):
        ours, theirs = self.lines.values()
        key = self.random.choice(KEYS)
        theirs[:] = [x for x in theirs if x[0] != key] + [x for x in ours if x[0] == key]

    def let_a_day_pass(self):
        self.now += timedelta(days=self.random.choice([1, 1, -1]))

    def match(self):
        keys = self.random.sample(KEYS[:-1], 2)
        self.decisions.append(decision("match", *keys, counterparty=self.random.choice("xy")))

    def write_off(self):
        five = WriteOff(currency="GBP", amount=Decimal(self.random.choice([5, -5])))
        key = self.random.choice(KEYS)
        self.decisions.append(decision("accept", key, counterparty="x", write_off=five))

    def withdraw(self):
        del self.decisions[:1]

    def change(self):
        lines = [self.book_on_both_sides, self.book_on_one_side, self.take_back, self.settle]
        others = [self.let_a_day_pass, self.match, self.write_off, self.withdraw]
        for step in self.random.choices(lines * 2 + others, k=2):
            step()


def matched(warehouse, name, check, books, kept):
    decisions = [each.changed(check=name) for each in books.decisions]
    matcher = Matcher(Gold({}, {}, kept.queries), Timing(LONDON, books.now, {}), decisions, kept)
    results = [r.changed(check_name="") for r in matcher.check(name, check, ())]
    rows = sorted(warehouse.query(f"select * from business.{name}"), key=str)
    return results, rows, [each.applies for each in matcher.applied], sorted(matcher.deadlines)


def follow(warehouse, declared, books, steps):
    usual = {"key": "id", "amount": "amount", "currency": "GBP", "day": "booked"}
    sides = {side: usual | {"from": f"recon.{side}"} for side in SIDES}
    check, memory = BusinessCheck.model_validate(declared | sides), Memory()
    for step in range(steps):
        for side, lines in books.lines.items():
            rows = " union all ".join(select(line, "date") for line in ("z x 01 1", *lines))
            warehouse.replace_table(f"recon.{side}", rows.replace("'2026-06-none'", "null"))
        kept = Kept(Queries(warehouse), memory, Changes(since="build"))
        updated = matched(warehouse, "kept", check, books, kept)
        assert updated == matched(warehouse, "afresh", check, books, Kept(Queries(warehouse))), step
        memory = kept.memory("build", NOW, is_whole=True)
        books.change()


@pytest.mark.parametrize("declared", KINDS.values(), ids=KINDS)
def test_any_history_of_lines_days_and_decisions_gives_the_same_items(warehouse, declared, sent):
    follow(warehouse, declared, Books(seed=len(declared)), steps=20)
    assert sum(sql.startswith("merge into business.kept__items") for sql in sent) > 8


@pytest.mark.parametrize(
    ("before", "added"),
    [
        (([], ["k x 03 1"]), (["k x 04 500"], ["k x 04 500"])),
        ((["k x none 100"], ["k x none 100"]), ([], ["- x 03 5"])),
    ],
    ids=["lines that agree join a break of another day", "a keyless line beside undated ones"],
)
def test_new_lines_reach_just_the_stored_rows_that_they_bear_on(warehouse, before, added):
    books = Books(seed=0)
    books.lines = dict(zip(SIDES, before, strict=True))
    books.change = lambda: [a.extend(b) for a, b in zip(before, added, strict=True)]
    follow(warehouse, KINDS["booked alike"], books, steps=2)


def test_a_side_with_a_subquery_follows_the_rows_that_it_reads(books):
    unless = 'where: "id not in (select text from silver.settlement where gross = 0)"'
    books.edit("rules/rules.yml", "key: id, amount", f"{unless}, key: id, amount")
    books.run(*AS_OF, status=1)
    assert breaks(books, "P-overdue") == [("SETTLEMENT_OVERDUE", 11)]
    books.drop(
        "settlement", "t", "line,text,gateway,day,gross,currency\n20,P-overdue,a,2026-06-08,0,GBP\n"
    )
    books.run(*AS_OF, status=1)
    assert breaks(books, "P-overdue") == []


FACT = """
{{ config(materialized='incremental', meta={
    'grain': 'id', 'table_reason': 'a test',
    'days': {'column': 'day', 'follows': {'payment': 'day'}},
    'mirrors': {'table': 'payment', 'key': 'id', 'amounts': 'amount'}}) }}
select id, gateway, day, amount, currency from {{ ref('payment') }}
"""


def test_a_check_over_a_fact_by_day_follows_a_correction_to_another_day(books):
    books.write("dbt/models/fct_payment.sql", FACT)
    books.edit("rules/rules.yml", "from: silver.payment", "from: gold.fct_payment")
    books.run(*AS_OF, status=1)
    books.drop("payment", "q", "id,seq,gateway,day,amount,currency\nP-young,2,a,2026-06-05,9,GBP\n")
    books.run(*AS_OF, status=1)
    assert breaks(books, "P-young") == [("SETTLEMENT_NOT_DUE", 9)]
    (by_day,) = (
        each.slices
        for each in Memory.read(FolderStore(books.root / ".weir/lake")).totals
        if each.measure.table == "gold.fct_payment" and "day" in each.measure.by
    )
    assert sorted(by_day) == ["2026-06-01", "2026-06-02", "2026-06-05"]

    updated = books.rows("from business.settled order by all")
    books.weir("reconcile")
    assert books.rows("from business.settled order by all") == updated
