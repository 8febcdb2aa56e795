"""A few of `make kills`: SIGKILL in the middle of a decision."""

from tests.e2e.crashes.decisions import close, erase, release, undo
from tests.e2e.crashes.life import decide


def test_a_killed_decision_is_finished_by_the_next_run_or_can_be_given_again(tmp_path):
    for episode in list(decide(tmp_path, tmp_path / "store", (close, release, undo, erase))):
        episode.restore()
        # A release is on record before its last write.
        episode.kill_before(episode.writes // (1 if episode.name == "release" else 3))
        episode.require_healed()
