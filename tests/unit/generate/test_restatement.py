"""The score of a bridge: anything but the planted part, exactly, is a mistake."""

from decimal import Decimal

import pytest

from lakeweir.generate.answers import Restated
from lakeweir.generate.restatement import compare
from lakeweir.generate.score import Score
from lakeweir.periods import Bridged, Part

FIGURE = {"table": "silver.bet", "column": "stake", "currency": "GBP"}
KEY = [
    Restated(fault="late bet", period="2026-06", **FIGURE, cause="LATE_ROWS", amount=Decimal(each))
    for each in ("1.50", "2.00")
]


def bridge(*, period="2026-06", cause="LATE_ROWS", amount="3.50", **figure):
    part = Part(cause=cause, amount=Decimal(amount), count=2, rows=())
    amounts = {"reported": Decimal(0), "now": part.amount}
    return {period: [Bridged(**FIGURE | figure, **amounts, parts=(part,))]}


def mistakes(key, bridges):
    faults = Score(tuple(compare(key, bridges))).faults
    return faults["found"], faults["missed"], faults["false_alarms"]


def test_the_amounts_of_one_figure_and_cause_are_added_up():
    assert mistakes(KEY, bridge()) == (1, 0, 0)


@pytest.mark.parametrize(
    "wrong",
    [
        {"period": "2026-07"},
        {"table": "gold.fct_bet"},
        {"column": "winnings"},
        {"currency": "EUR"},
        {"cause": "CORRECTED"},
        {"amount": "3.51"},
    ],
)
def test_a_part_that_is_misnamed_or_misstated_is_a_miss_and_a_false_alarm(wrong):
    assert mistakes(KEY, bridge(**wrong)) == (0, 1, 1)


def test_a_part_that_only_one_side_has_is_a_mistake():
    assert (mistakes(KEY, {}), mistakes([], bridge())) == ((0, 1, 0), (0, 0, 1))
