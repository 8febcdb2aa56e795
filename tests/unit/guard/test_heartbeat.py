"""For how long the second line spares what the guard knows."""

from decimal import Decimal

import pytest

from lakeweir.guard.enforcement.heartbeat import heartbeat_of
from lakeweir.guard.enforcement.state import Latch, Switch
from lakeweir.guard.estimate.usage import Draw
from tests.unit.guard.test_rule import NOW, SQL, at, facts


@pytest.fixture
def given():
    """With a job, what is known burns 10 an hour."""
    given = facts({}, {})
    job = given.rates.job_dbus_per_hour * given.rates.job_dbu
    given.usage = given.usage.changed(known={"warehouse/w": (Draw(SQL, "w", 10 - job),)})
    return given


@pytest.mark.parametrize(
    ("committed", "safe", "silent", "spared"),
    [(169, 120, 11, ("warehouse/w",)), (188, 6, 7, ("warehouse/w",)), (189, 0, 7, ())],
)
def test_it_is_safe_until_only_the_time_to_stop_is_left(given, committed, safe, silent, spared):
    beat = heartbeat_of(given, Decimal(committed))
    assert (beat.safe_until, beat.silent_at, beat.spared) == (at(safe), at(silent), spared)


def test_under_the_latch_nothing_is_spared(given):
    given.switch = Switch(latch=Latch(at=NOW, reason="asked", stopped=frozenset({"warehouse/w"})))
    beat = heartbeat_of(given, Decimal(0))
    assert (beat.safe_until, beat.spared, beat.stopped) == (NOW, (), ("warehouse/w",))
