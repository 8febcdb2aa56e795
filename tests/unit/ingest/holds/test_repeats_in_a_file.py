"""One file that holds the same export twice."""

import random

import pytest

from tests.unit.ingest.values import causes, entity, holds

LINES = entity("day: date, item: text, amount: money", "kind: lines, key: [], files_overlap: false")
HEADER = "day,item,amount\n"


def lines(count, start=0, days=9):
    numbers = range(start, start + count)
    return "".join(
        f"2026-06-0{1 + n % days},item {n},{7 * n * n + 3}.{n % 89:02}\n" for n in numbers
    )


@pytest.mark.parametrize(
    "rows",
    [
        lambda: lines(2) * 2,
        lambda: lines(5, days=1) * 2,
        lambda: lines(3, days=1) + HEADER + lines(3, days=1),
        lambda: lines(1) + HEADER + lines(1),
        lambda: lines(5) + HEADER + lines(8),
        lambda: lines(5) + HEADER + lines(5, start=3),
        lambda: lines(4) + lines(4, start=4) * 2 + lines(4, start=8),
        lambda: (lines(1) + lines(4)) * 3,
        lambda: lines(30_000) * 2,
    ],
    ids=range(9),
)
def test_an_export_that_was_appended_twice_is_held(rows):
    assert causes(LINES, HEADER + rows()) == ["REPEATED_ROWS"]


def test_the_hold_names_both_places():
    (hold,) = holds(LINES, (HEADER + lines(3)) * 2)
    assert hold.detail == "a.csv row 6: the lines from row 2 on come again, in the same order"


@pytest.mark.parametrize(
    "rows",
    [
        lines(1) * 50,
        lines(2, days=1) * 2,
        lines(2, 10) + lines(3, days=1) * 2 + lines(2, 20),
        lines(3) + HEADER + lines(3, start=2),
        lines(3) + lines(1, start=7) + lines(3),
    ],
    ids=["one fare", "there and back twice", "two like baskets", "across a page", "not adjacent"],
)
def test_like_lines_are_ordinary(rows):
    assert causes(LINES, HEADER + rows) == []


@pytest.mark.parametrize(("count", "times"), [(3, 2), (4, 2), (3, 3)])
def test_a_file_of_one_short_order_that_was_placed_again_loads(count, times):
    assert causes(LINES, HEADER + lines(count, days=1) * times) == []


def test_a_short_list_without_dates_is_no_order():
    pay = entity("name: text, amount: money", "kind: lines, key: [], files_overlap: false")
    rows = "Ann,2000.10\nBob,2100.50\nCy,1875.00\n"
    assert causes(pay, "name,amount\n" + rows * 2) == ["REPEATED_ROWS"]


def test_one_order_entered_twice_in_a_long_file_is_no_second_export():
    rows = lines(2000, 100) + lines(12, days=1) * 2 + lines(2000, 3000)
    assert causes(LINES, HEADER + rows) == []


def test_lines_that_differ_in_a_column_that_is_not_read_are_no_repeat():
    tills = (lines(4).replace("\n", f",{till}\n") for till in "AB")
    assert causes(LINES, "day,item,amount,till\n" + "".join(tills)) == []


@pytest.mark.parametrize("count", [30, 300, 30_000])
def test_a_till_with_a_short_menu_repeats_nothing(count):
    menu = lines(6, days=1).splitlines(keepends=True)
    assert causes(LINES, HEADER + "".join(random.Random(count).choices(menu, k=count))) == []
