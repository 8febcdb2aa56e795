"""`python -m tests.e2e.periods --seeds N` takes more seeds."""

from contextlib import closing

import pytest

from tests.e2e.periods.desks import CloudDesk, Desk
from tests.e2e.periods.trial import Trial
from tests.integration.cloud.harness import Services


@pytest.mark.parametrize(("seed", "rounds", "has_models"), [(3, 2, False), (5, 1, True)])
def test_what_was_reported_never_moves_and_every_bridge_adds_up(tmp_path, seed, rounds, has_models):
    assert Trial(Desk(tmp_path), seed, rounds, has_models=has_models).play().counts["rows traced"]


def test_the_same_holds_in_an_environment_on_spark(tmp_path, sail):
    with (
        Services.started(tmp_path) as services,
        closing(CloudDesk(tmp_path / "firm", services, sail)) as desk,
    ):
        trial = Trial(desk, seed=7, rounds=1, entities=("invoice", "balance"))
        assert trial.play(is_short=True).counts["rows traced"]
