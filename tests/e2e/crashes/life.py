"""Each command of a project's life: how it stood before, and what an undisturbed one made of it."""

import shutil
import signal
import time
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from lakeweir.adapters.local.folder import FolderStore
from lakeweir.ingest.ledger import Ledger
from lakeweir.periods import Close
from lakeweir.pipeline.decisions import read_decisions
from tests.e2e.crashes.books import EPISODES, RULES
from tests.e2e.crashes.decisions import DECISIONS, GONE_AFTER
from tests.e2e.crashes.running import RUN, Running
from tests.integration.erasure.store import open_store
from tests.integration.erasure.traces import traces
from tests.lakehouse import Lakehouse


@dataclass(frozen=True)
class Episode:
    name: str
    command: tuple[str, ...]
    before: Lakehouse
    place: Path
    """All copies take turns in one, since dbt parses a project afresh in each new place."""
    seconds: dict[str, float]
    """Of each step."""
    writes: int
    """How often it changes the lake or landing."""
    status: int
    """Of the run, or of the run that follows a decision."""
    outcome: dict
    gone: tuple[str, ...]
    """The values that must be nowhere afterwards."""

    def restore(self):
        shutil.rmtree(self.place, ignore_errors=True)
        return self.before.copy_to(self.place)

    def signal_at_random(self, number, random):
        """Each step is as likely as any other, however short. Gives it, and how the run ended."""
        run, step = Running(self.place, self.command), random.choice(list(self.seconds))
        run.signal(number, step, random.uniform(0, self.seconds[step]))
        return step, *run.wait()

    def kill_before(self, write):
        status, said = Running(self.place, self.command, dies_before=write).wait()
        assert status == -signal.SIGKILL, said

    def require_healed(self):
        """By one more run. A decision is given again only if that shows it was not recorded."""
        books = Lakehouse(self.place)
        said = books.weir(*_run_after(self.command))
        if self.command != RUN and _decisions(books) == _decisions(self.before):
            again = books.weir(*self.command)
            assert again.status == 0, again
            said = books.weir("run")
        assert said.status == self.status, said
        outcome = _outcome(books)
        differing = [name for name in outcome if outcome[name] != self.outcome[name]]
        assert not differing, f"{differing} differ"
        assert outcome.keys() == self.outcome.keys()
        left = traces(self.place, *self.gone) if self.gone else []
        assert not left, f"an erased value is still in {left}"


def live(folder, place, episodes=EPISODES):
    books = Lakehouse(place, RULES)
    for episode in episodes:
        episode(books)
        yield _undisturbed(episode, RUN, books, folder)


def decide(folder, place, decisions=DECISIONS):
    store = open_store(place)
    for decision in decisions:
        yield _undisturbed(decision, decision(store), store, folder)


def _undisturbed(episode, command, books, folder):
    name, gone = episode.__name__, GONE_AFTER.get(episode, ())
    assert not gone or traces(books.root, *gone)
    before, run = books.copy_to(folder / name), Running(books.root, command)
    starts = [*((step, time.monotonic()) for step in run.steps()), ("end", time.monotonic())]
    seconds = {step: end - start for (step, start), (_, end) in pairwise(starts)}
    status, said = run.wait()
    if command != RUN:
        assert status == 0, said
        status = books.weir("run").status
    assert status in (0, 1), said
    outcome = _outcome(books)
    assert outcome["verified"] == 0
    return Episode(name, command, before, books.root, seconds, run.writes, status, outcome, gone)


def _run_after(command):
    return RUN if command == RUN else ("run",)


def _lake(books):
    return FolderStore(books.root / ".weir/lake")


def _decisions(books):
    return sorted((e.kind, e.decision.subject, e.state) for e in read_decisions(_lake(books)))


def _is_draft(file):
    """What a killed command was writing. A later run clears it away."""
    return ".drafts" in file.parts


def _outcome(books):
    in_landing = books.root.glob("landing/**/*")
    status = books.weir("status", "--json").json
    return books.contents("bronze", "silver", "set_aside", "gold") | {
        "breaks": books.rows("from ops.reconciliation_breaks order by all"),
        "accepted": books.rows(
            "select entity, delivery from ops.deliveries where status = 'accepted' order by all"
        ),
        "ledger": {
            a.path: (a.manifest, a.reading.rows, a.reading.totals, len(a.rewritten), bool(a.purged))
            for a in Ledger(_lake(books)).accepted()
        },
        "decisions": _decisions(books),
        "closes": {close.name: close.figures for close in Close.read_all(_lake(books))},
        "status": {name: status[name] for name in ("problems", "rungs", "is_behind")},
        "verified": books.weir("verify").status,
        "landing": sorted(file for file in in_landing if file.is_file() and not _is_draft(file)),
    }
