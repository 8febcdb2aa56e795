"""Each run of the project's life: how it stood before, and what an undisturbed one made of it."""

import shutil
import time
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from tests.e2e.crashes.books import EPISODES, RULES
from tests.e2e.crashes.running import Running
from tests.lakehouse import Lakehouse


@dataclass(frozen=True)
class Episode:
    name: str
    before: Lakehouse
    place: Path
    """All copies take turns in one, since dbt parses a project afresh in each new place."""
    seconds: dict[str, float]
    """Of each step."""
    status: int
    outcome: dict

    def restore(self):
        shutil.rmtree(self.place, ignore_errors=True)
        return self.before.copy_to(self.place)

    def signal_at_random(self, number, random):
        """Each step is as likely as any other, however short. Gives it, and how the run ended."""
        run, step = Running(self.place), random.choice(list(self.seconds))
        run.signal(number, step, random.uniform(0, self.seconds[step]))
        return step, *run.wait()

    def require_healed(self):
        """By one more run."""
        status, said = Running(self.place).wait()
        assert status == self.status, said
        outcome = _outcome(Lakehouse(self.place))
        differing = [name for name in outcome if outcome[name] != self.outcome[name]]
        assert not differing, f"{differing} differ"
        assert outcome.keys() == self.outcome.keys()


def live(folder, place, episodes=EPISODES):
    books = Lakehouse(place, RULES)
    for episode in episodes:
        episode(books)
        before, run = books.copy_to(folder / episode.__name__), Running(place)
        starts = [*((step, time.monotonic()) for step in run.steps()), ("end", time.monotonic())]
        seconds = {step: end - start for (step, start), (_, end) in pairwise(starts)}
        status, said = run.wait()
        assert status in (0, 1), said
        yield Episode(episode.__name__, before, place, seconds, status, _outcome(books))


def _outcome(books):
    status = books.weir("status", "--json").json
    return books.contents("bronze", "silver", "set_aside", "gold") | {
        "breaks": books.rows("from ops.reconciliation_breaks order by all"),
        "accepted": books.rows(
            "select entity, delivery from ops.deliveries where status = 'accepted' order by all"
        ),
        "status": {name: status[name] for name in ("problems", "rungs", "is_behind")},
        "verified": books.weir("verify").status,
        "landing": [file for file in books.root.glob("landing/**/*") if file.is_file()],
    }
