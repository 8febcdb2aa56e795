"""The matcher on two hand-made tables, without dbt. It is noon on Tuesday 9 June, in London."""

from datetime import date, datetime
from decimal import Decimal
from random import Random
from zoneinfo import ZoneInfo

import pytest

from lakeweir.core.ports import QueryError
from lakeweir.project.rules.business import BusinessCheck, Due
from lakeweir.project.rules.entities import Entity
from lakeweir.reconcile.calendar import Calendar
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.matching.decisions import BreakDecision, WriteOff
from lakeweir.reconcile.matching.matcher import Matcher
from lakeweir.reconcile.matching.timing import Absences, Timing
from lakeweir.reconcile.memory import Kept
from lakeweir.reconcile.queries import Queries

NOW = datetime.fromisoformat("2026-06-09T11:00Z")
LONDON = Calendar(ZoneInfo("Europe/London"), frozenset())
SIDES = ("ours", "theirs")
FILE = Entity.model_validate({"key": "line", "columns": {"line": "text"}})
TWO_DAYS = {"business_days": 2}


class Compared:
    """A line is `key gateway day amount`, and a day without a month is in June.

    The key `-` is null, and `_` is empty text.
    """

    def __init__(self, warehouse, ours, theirs, *, day_type="date", decisions=(), **declared):
        last_arrival = declared.pop("last_arrival", None)
        absences = {
            side: Absences(*(june(declared.pop(f"{side}_{x}", ())) for x in ("missing", "awaited")))
            for side in SIDES
        }
        for side, lines in zip(SIDES, (ours, theirs), strict=True):
            selects = [select(line, day_type) for line in lines]
            sql = " union all ".join(selects) or f"{select('x a 01 0', day_type)} limit 0"
            warehouse.replace_table(f"recon.{side}", sql)
            usual = {"from": f"recon.{side}", "key": "id", "amount": "amount", "currency": "GBP"}
            own = declared.pop(f"{side}_side", {})
            declared[side] = usual | {"day": "booked", "upstream": side} | own
        check = BusinessCheck.model_validate({"per": "gateway"} | declared)
        kept = Kept(Queries(warehouse))
        gold = Gold({}, dict.fromkeys(SIDES, FILE), kept.queries)
        matcher = Matcher(gold, Timing(LONDON, NOW, absences, last_arrival), decisions, kept)
        (self.result,) = matcher.check("c", check, ())
        matcher.publish_breaks()
        self.deadlines = matcher.deadlines
        self.applies = [each.applies for each in matcher.applied]
        self.rows = warehouse.query(
            "select * from ops.reconciliation_breaks order by item_key, counterparty"
        )
        self.breaks = [(row["item_key"], row["cause"], row["amount"]) for row in self.rows]
        self.causes = [row["cause"] for row in self.rows]


def june(days):
    return frozenset(date(2026, 6, day) for day in days)


def select(line, day_type):
    key, gateway, day, amount = line.split()
    day = day.replace("T", " ") if "-" in day else f"2026-06-{day}"
    return (
        f"select replace(nullif('{key}', '-'), '_', '') as id, "
        f"nullif('{gateway}', '-') as gateway, "
        f"cast('{day}' as {day_type}) as booked, cast({amount} as decimal(18, 2)) as amount"
    )


def decision(action, *keys, **fields):
    usual = {"counterparty": "a", "reason": "agreed", "decided_by": "ada", "decided_at": NOW}
    return BreakDecision(action=action, check="c", keys=keys, **usual | fields)


@pytest.mark.parametrize("other", ["b", "-"])
def test_an_item_under_another_counterparty_does_not_agree(warehouse, other):
    found = Compared(warehouse, ["1 a 09 10"], [f"1 {other} 09 10"], due=TWO_DAYS)
    assert found.result.status == "FAIL"
    assert sorted(found.breaks) == [("1", "COUNTERPARTY_MISMATCH", n) for n in (-10, 10)]


def test_two_counterparties_may_use_one_key_and_never_net(warehouse):
    ours = ["1 a 01 10", "1 b 01 20"]
    assert Compared(warehouse, ours, ours).result.status == "PASS"
    found = Compared(warehouse, ours, ["1 a 01 20", "1 b 01 10"])
    assert found.breaks == [("1", "AMOUNT_MISMATCH", -10), ("1", "AMOUNT_MISMATCH", 10)]


@pytest.mark.parametrize("due", [None, TWO_DAYS])
@pytest.mark.parametrize(
    ("key", "amounts"), [("NONREF", [-500, 500]), ("NOTPROVIDED", [-500, 500]), ("N/A", [])]
)
def test_lines_cancel_under_a_key_but_not_under_a_banks_word_for_none(warehouse, key, amounts, due):
    found = Compared(warehouse, [], [f"{key} a 01 500", f"{key} a 01 -500"], due=due)
    assert sorted(row["amount"] for row in found.rows) == amounts


def test_a_counterparty_that_one_side_names_is_not_compared(warehouse):
    found = Compared(warehouse, ["1 a 01 5"], ["1 b 01 5"], per=None, ours_side={"per": "gateway"})
    assert found.result.status == "PASS"


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (["1 a 01 null"], ["1 a 01 0"]),
        (["1 a 01 null"], ["1 a 01 null"]),
        (["1 a 01 5"], ["1 a 01 5", "1 a 01 null"]),
        (["1 a 09 null"], []),
    ],
)
def test_an_empty_amount_fails_whatever_the_tolerance(warehouse, ours, theirs):
    found = Compared(warehouse, ours, theirs, due=TWO_DAYS, tolerance={"amount": 1000})
    assert found.breaks == [("1", "EMPTY_AMOUNT", 0)]
    assert (found.result.status, found.result.cause) == ("FAIL", "EMPTY_AMOUNT")


@pytest.mark.parametrize(("knowingly", "status"), [(True, "EXPLAINED"), (False, "FAIL")])
def test_a_write_off_covers_an_empty_amount_only_if_it_had_one(warehouse, knowingly, status):
    write_off = WriteOff(currency="GBP", amount=Decimal(5), has_empty_amount=knowingly)
    decisions = [decision("accept", "1", write_off=write_off)]
    found = Compared(warehouse, ["1 a 01 5"], ["1 a 01 null"], decisions=decisions)
    assert found.result.status == status


@pytest.mark.parametrize(
    ("causes", "expected"),
    [
        ({"theirs_less": "PARTIAL"}, "AMOUNT_MISMATCH"),
        ({"theirs_less": "SHORT", "theirs_more": "OVER"}, "AMOUNT_MISMATCH"),
        ({"theirs_less": "BALANCE_BREAK", "theirs_more": "BALANCE_BREAK"}, "BALANCE_BREAK"),
        ({"opposite_sign": "REVERSED"}, "REVERSED"),
    ],
)
def test_an_opposite_sign_is_neither_less_nor_more(warehouse, causes, expected):
    ours, theirs = ["1 a 09 50", "2 a 09 50"], ["1 a 09 -20", "2 a 09 -70"]
    assert Compared(warehouse, ours, theirs, due=TWO_DAYS, causes=causes).causes == [expected] * 2


def test_our_missing_file_explains_their_items_until_it_would_have_been_due(warehouse):
    theirs = [f"{day} a 0{day} 5" for day in (3, 4, 5, 8, 9)]
    found = Compared(warehouse, [], theirs, due=TWO_DAYS, ours_missing=[4])
    assert found.causes == ["ONLY_THEIRS", *["DELIVERY_MISSING"] * 3, "ONLY_THEIRS"]


def test_an_item_is_not_due_while_a_file_that_could_hold_it_has_grace(warehouse):
    ours = ["old a 03 5", "ours a 04 5"]
    found = Compared(
        warehouse, ours, ["theirs a 08 5"], due=TWO_DAYS, ours_awaited=[8], theirs_awaited=[8]
    )
    assert found.causes == ["ONLY_OURS", "NOT_DUE", "NOT_DUE"]
    assert [row["is_due"] for row in found.rows] == [True, False, False]
    assert all(deadline > NOW for deadline in found.deadlines)


def test_a_missing_balance_explains_the_next_one_only_if_they_cancel_exactly(warehouse):
    by_day = {"key": ["id", "booked"]}
    postings = [f"{who} a 0{day} {day}" for who in "xy" for day in (2, 3, 5, 6)]
    movements = ["x a 05 10", "x a 06 31", "y a 05 11", "y a 06 6"]
    found = Compared(
        warehouse, postings, movements, ours_side=by_day, theirs_side=by_day, theirs_missing=[2, 3]
    )
    assert {key for key, cause, _ in found.breaks if cause != "DELIVERY_MISSING"} == {
        "x/2026-06-06",
        "y/2026-06-05",
    }
    assert len(found.breaks) == 7


@pytest.mark.parametrize("day", ["booked", "coalesce(booked, booked)"])
def test_a_timestamp_counts_on_its_day_in_the_projects_zone(warehouse, day):
    days = {
        "0001-01-01T00:00:00": "0001-01-01",
        "2025-10-25T23:00:00": "2025-10-26",
        "2025-10-26T23:30:00": "2025-10-26",
        "2026-03-28T23:30:00": "2026-03-28",
        "2026-03-29T23:00:00": "2026-03-30",
        "2026-06-01T22:59:59": "2026-06-01",
        "9999-12-31T23:59:59": "9999-12-31",
    }
    ours = [f"{n} a {moment} 5" for n, moment in enumerate(days)]
    found = Compared(warehouse, ours, [], day_type="timestamp", ours_side={"day": day})
    assert [str(row["business_day"]) for row in found.rows] == list(days.values())


def test_a_date_far_ahead_is_an_exception_until_it_comes_near(warehouse):
    ours = ["1 a 2026-07-10 5", "2 a 2026-07-11 5", "3 a 9999-12-31 5"]
    found = Compared(warehouse, ours, [], due=TWO_DAYS)
    assert found.breaks == [("2", "FUTURE_DATE", 5), ("3", "FUTURE_DATE", 5)]
    assert (found.result.status, min(found.deadlines)) == ("FAIL", LONDON.end_of(NOW.date()))


@pytest.mark.parametrize("due", [Due(days=3), Due(business_days=3)])
def test_the_calendar_stops_at_its_ends(due):
    assert LONDON.end_of(LONDON.due_on(date.max, due)).year == 9999
    assert list(LONDON.days_due_from(date.min, due)) == [date.min]


def test_a_decision_leaves_another_counterpartys_item_with_that_key_alone(warehouse):
    ours = [f"{key} {gateway} 01 5" for key in "13" for gateway in "ab"]
    write_off = WriteOff(currency="GBP", amount=Decimal(5))
    decisions = [
        decision("match", "1", "2", counterparty="a"),
        decision("accept", "3", counterparty="a", write_off=write_off),
    ]
    found = Compared(warehouse, ours, ["2 a 01 5", "2 b 01 5"], decisions=decisions)
    assert [row["item_key"] + row["counterparty"] for row in found.rows] == ["1b", "2b", "3b"]


def test_a_line_that_two_matches_name_counts_once(warehouse):
    decisions = [decision("match", "1", "2"), decision("match", "3", "1", counterparty="a")]
    found = Compared(warehouse, ["1 a 01 5", "3 a 01 2"], ["2 a 01 7"], decisions=decisions)
    assert (found.breaks, found.result.expected, found.result.actual) == ([], 7, 7)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (
            {"amount": "amout"},
            "amount, over recon.theirs: no column 'amout'; did you mean 'amount'",
        ),
        ({"key": "idd"}, "key, over recon.theirs: no column 'idd'; did you mean 'id'"),
        ({"day": "boked"}, "day, over recon.theirs: no column 'boked'"),
        ({"per": "gate"}, "per, over recon.theirs: no column 'gate'"),
        ({"currency": "ccy"}, "currency, over recon.theirs: no column 'ccy'"),
        ({"where": "state = 1"}, "where, over recon.theirs: .*state"),
        ({"day": "gateway"}, "day, over recon.theirs: "),
        ({"amount": "gateway"}, "amount, over recon.theirs: "),
    ],
)
def test_a_fault_in_a_side_is_named_with_its_check_and_side(warehouse, wrong, message):
    with pytest.raises(QueryError, match=f"^c.theirs.{message}"):
        Compared(warehouse, ["1 a 01 5"], ["1 a 01 5"], theirs_side=wrong)


def test_sifting_out_the_items_that_agree_changes_no_break_and_no_total(warehouse, monkeypatch):
    random = Random(1)

    def line():
        amount = random.choice(["5", "5", "-5", "10", "0", "null"])
        return f"{random.randrange(60)} {random.choice('aaab-')} 0{random.choice('112')} {amount}"

    shared = [line() for _ in range(60)]
    ours, theirs = (shared + [line() for _ in range(15)] for _ in SIDES)
    declared = {"decisions": [decision("match", "1", "2", "3")]}
    sifted = [Compared(warehouse, ours, theirs, **given) for given in ({}, declared)]
    monkeypatch.setattr(BusinessCheck, "is_booked_alike", False)
    for found, given in zip(sifted, ({}, declared), strict=True):
        whole = Compared(warehouse, ours, theirs, **given)
        assert len(found.rows) > 20
        assert found.rows == whole.rows
        assert (found.result.expected, found.result.actual) == (
            whole.result.expected,
            whole.result.actual,
        )


def test_differences_that_cancel_in_one_bucket_are_both_found(warehouse):
    bucket = f"{warehouse.dialect.hash(['cast(range as string)'])} % 65536"
    (alike,) = warehouse.query(
        f"select min(range) as one, max(range) as other from range(2000) group by {bucket} "
        "having count(*) > 1 order by one limit 1"
    )
    found = Compared(warehouse, [f"{alike['one']} a 01 5"], [f"{alike['other']} a 01 5"])
    assert sorted(found.causes) == ["ONLY_OURS", "ONLY_THEIRS"]


@pytest.mark.parametrize(
    ("their_days", "gross"),
    [(("01", "03"), {1: 5, 3: 7}), (("01", "04"), {1: 12})],
    ids=["day by day", "only as a whole"],
)
def test_an_item_that_agrees_day_by_day_counts_on_each_of_its_days(warehouse, their_days, gross):
    theirs = [f"1 a {day} {amount}" for day, amount in zip(their_days, (5, 7), strict=True)]
    assert Compared(warehouse, ["1 a 01 5", "1 a 03 7"], theirs).result.status == "PASS"
    rows = warehouse.query("select day(business_day) as day, gross from business.c")
    assert {row["day"]: row["gross"] for row in rows} == gross
