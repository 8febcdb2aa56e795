"""Lines dated after the run's as-of day, which is Tuesday 9 June."""

from datetime import date, datetime

import pytest

from tests.unit.reconcile.matching.test_applying import write_off
from tests.unit.reconcile.matching.test_items import LONDON, TWO_DAYS, Compared, decision

IN_WINTER = datetime.fromisoformat("2027-01-04T09:00Z")


@pytest.mark.parametrize("due", [None, TWO_DAYS])
@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        (["1 a 01 90"], ["1 a 09 90"], []),
        (["1 a 01 90"], ["1 a 10 90"], [("1", "ONLY_OURS", 90)]),
        (["1 a 01 90"], ["1 a 02 30", "1 a 20 60"], [("1", "AMOUNT_MISMATCH", 60)]),
        (["1 a 10 90"], ["1 a 01 90"], [("1", "ONLY_THEIRS", -90)]),
        (["1 a 01 90", "1 a 15 -90"], [], [("1", "ONLY_OURS", 90)]),
        (["1 a 01 5", "2 a 10 7"], ["1 a 01 5", "1 a 11 5", "- a 12 null"], []),
    ],
    ids=["on the day", "paid later", "paid in part", "prepaid", "credited later", "only later"],
)
def test_a_line_dated_later_settles_nothing_and_is_no_break(warehouse, ours, theirs, expected, due):
    assert Compared(warehouse, ours, theirs, due=due).breaks == expected


def test_later_lines_are_in_neither_total_nor_in_the_gross_behind_a_tolerance(warehouse):
    found = Compared(warehouse, ["1 a 01 90", "2 a 10 7"], ["1 a 01 80", "1 a 10 90000"]).result
    assert (found.status, found.expected, found.actual) == ("FAIL", 90, 80)


def test_a_match_with_a_later_line_settles_nothing_yet(warehouse):
    found = Compared(warehouse, ["1 a 01 9"], ["2 a 10 9"], decisions=[decision("match", "1", "2")])
    assert (found.breaks, found.applies) == ([("1", "ONLY_OURS", 9)], [True])


def test_a_write_off_of_what_later_lines_leave_is_not_called_unused(warehouse):
    found = Compared(warehouse, ["1 a 01 9"], ["1 a 10 7"], decisions=[write_off("1", 2)])
    assert (found.breaks, found.applies) == ([("1", "ONLY_OURS", 9)], [None])


def test_the_check_is_made_again_when_the_first_later_line_begins_to_count(warehouse):
    found = Compared(warehouse, ["1 a 01 90"], ["1 a 12 45", "1 a 20 45"])
    assert min(found.deadlines) == LONDON.end_of(date(2026, 6, 11))


def test_a_timestamp_is_cut_off_at_the_end_of_the_local_day(warehouse):
    ours = ["1 a 2026-06-01T10:00:00 5", "2 a 2026-06-01T10:00:00 5"]
    theirs = ["1 a 2026-06-09T22:59:59 5", "2 a 2026-06-09T23:00:00 5"]
    assert Compared(warehouse, ours, theirs, day_type="timestamp").breaks == [("2", "ONLY_OURS", 5)]


@pytest.mark.parametrize(
    ("theirs", "left"),
    [(["1 a 2062-06-02 90"], 90), (["1 a 02 90", "1 a 2062-06-02 90"], -90)],
    ids=["the only payment", "a second payment"],
)
def test_a_line_far_ahead_settles_nothing_and_does_not_vanish(warehouse, theirs, left):
    found = Compared(warehouse, ["1 a 01 90"], theirs, due={"days": 30})
    assert (found.breaks, found.result.status) == ([("1", "FUTURE_DATE", left)], "FAIL")


def test_a_run_as_of_long_ago_does_not_take_the_months_since_for_mistakes(warehouse):
    theirs = ["1 a 01 5", "2 a 2026-12-30 7", "3 a 2062-01-01 9"]
    found = Compared(warehouse, ["1 a 01 5"], theirs, last_arrival=IN_WINTER)
    assert found.breaks == [("3", "FUTURE_DATE", -9)]
