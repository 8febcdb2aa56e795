"""When a run with nothing new to build from checks again."""

import pytest

from lakeweir.core.causes import Cause
from lakeweir.pipeline.state.history import CurrentState
from lakeweir.project.meta import GateResult
from lakeweir.reconcile.results import Result, Rung

FAILED_GATE = GateResult(model="sale", name="plausible", severity="error", failing=1)


def failing(rung, cause, check_name="sale.rows"):
    return Result(rung=rung, check_name=check_name).failing(cause, ["somewhere"])


@pytest.mark.parametrize("rung", Rung)
@pytest.mark.parametrize("gates", [(), (FAILED_GATE,)])
def test_a_query_that_failed_is_tried_again_on_any_rung_and_beside_a_failed_gate(rung, gates):
    result = Result.not_checked(rung, "sale", "No space left on device", Cause.QUERY_FAILED)
    assert CurrentState(ladder=(result,), gates=gates).is_in_doubt


def test_damage_is_looked_at_again_unless_a_failed_gate_is_behind_it():
    ladder = (failing(Rung.BRONZE_TO_SILVER, "NOT_LOADED_TO_SILVER"),)
    assert CurrentState(ladder=ladder).is_in_doubt
    assert not CurrentState(ladder=ladder, gates=(FAILED_GATE,)).is_in_doubt


@pytest.mark.parametrize(
    "news",
    [
        failing(Rung.SOURCE_TO_FILE, "DELIVERY_MISSING"),
        failing(Rung.SOURCE_TO_FILE, "BALANCE_BREAK"),
        failing(Rung.SOURCE_TO_FILE, "SHORT_READ", "landing:sale"),
        failing(Rung.BUSINESS, "ONLY_OURS"),
    ],
    ids=lambda result: result.cause,
)
def test_news_about_the_world_is_no_reason_to_check_again(news):
    assert not CurrentState(ladder=(news,)).is_in_doubt
