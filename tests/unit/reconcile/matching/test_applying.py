"""What a decision applies to, on two hand-made tables."""

from decimal import Decimal

import pytest

from lakeweir.reconcile.matching.decisions import WriteOff, counted_once, in_force
from tests.unit.reconcile.matching.test_items import Compared, decision


def write_off(key, amount, **fields):
    written_off = WriteOff(currency="GBP", amount=Decimal(amount))
    return decision("accept", key, write_off=written_off, **fields)


@pytest.mark.parametrize(
    ("decided", "applies"),
    [
        (write_off("short", 2), True),
        (write_off("short", 3), False),
        (write_off("short", 2, counterparty="b"), False),
        (write_off("short", 2, counterparty=None), False),
        (write_off("paid", 2), False),
        (write_off("gone", 2), False),
        (decision("match", "open", "stray"), True),
        (decision("match", "open", "stray", counterparty="b"), False),
        (decision("match", "open", "stray", "gone"), False),
    ],
)
def test_a_decision_applies_while_its_items_are_as_they_were(warehouse, decided, applies):
    ours = ["short a 01 9", "paid a 01 9", "open a 01 4"]
    theirs = ["short a 01 7", "paid a 01 9", "stray a 01 4"]
    assert Compared(warehouse, ours, theirs, decisions=[decided]).applies == [applies]


def test_the_same_decision_counts_once_whoever_takes_it_and_in_whatever_order():
    first = [write_off("1", "12.00"), decision("match", "2", "3"), write_off("1", 13)]
    again = [write_off("1", 12).changed(decided_by="bo"), decision("match", "3", "2")]
    assert counted_once([*first, *again]) == first


def test_a_decision_can_be_taken_again_after_it_was_withdrawn():
    first = write_off("1", 12)
    withdrawal = decision("withdraw", "1", withdraws=(first.id,))
    again = write_off("1", 12, counterparty="")
    assert (in_force([first, withdrawal]), in_force([first, withdrawal, again])) == ([], [again])


@pytest.mark.parametrize("key", ["-", "_"], ids=["null", "empty text"])
@pytest.mark.parametrize("due", [None, {"days": 1}])
def test_each_line_without_a_key_is_an_item_by_itself(warehouse, key, due):
    lines = [f"{key} a 01 5", f"{key} a 01 5", f"{key} a 01 -5"]
    found = Compared(warehouse, lines[:1], lines, due=due)
    assert sorted(amount for _, _, amount in found.breaks) == [-5, -5, 5, 5]
    assert len({name for name, _, _ in found.breaks}) == 4


def test_a_write_off_of_one_of_two_identical_lines_leaves_the_other_open(warehouse):
    lines = ["- a 01 5"] * 2
    first, second = Compared(warehouse, [], lines).breaks
    assert Compared(warehouse, [], lines, decisions=[write_off(first[0], -5)]).breaks == [second]


def test_a_first_format_write_off_of_lines_without_lineage_still_covers_them_all(warehouse):
    stored = write_off("their line without a key: 2026-06-01 5.00", -10)
    found = Compared(warehouse, [], ["- a 01 5", "- a 01 5", "- a 01 55"], decisions=[stored])
    assert ([amount for _, _, amount in found.breaks], found.applies) == ([-55], [True, True])
