"""The ladder as a step of a run: what it may take from its memory, and what it leaves there."""

from dataclasses import dataclass
from datetime import timedelta

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Clock, Store
from lakeweir.ingest.ledger.batch import Batch
from lakeweir.pipeline.state.history import Journal
from lakeweir.project.load import Project
from lakeweir.reconcile.changes import Changes
from lakeweir.reconcile.ladder import Ladder
from lakeweir.reconcile.memory import Kept, Memory
from lakeweir.reconcile.queries import Queries


@dataclass(frozen=True)
class LadderStep:
    project: Project
    lake: Store
    clock: Clock
    journal: Journal
    batch: Batch
    queries: Queries

    def afresh(self, *, rehash: bool) -> None:
        Memory.read(self.lake).changed(build=None).save(self.lake)  # In case this is cut short.
        self.after(Changes(), rehash=rehash)

    def after(self, changes: Changes, *, has_more: bool = False, rehash: bool = False) -> Changes:
        """Gives the changes that it went by, which may be that anything has."""
        journal, current_state, now = self.journal, self.journal.current_state, self.clock()
        # Damage that only a rehash can see stays open until another rehash clears it.
        rehash = rehash or any(r.cause == Cause.HASH_MISMATCH for r in current_state.ladder_of_lake)
        with journal.step("reconcile"):
            memory = Memory.read(self.lake)
            oldest = now - timedelta(days=self.project.settings.reconcile_every_days)
            if current_state.error or (memory.is_due(oldest) and not has_more):
                changes = Changes()
            kept = Kept(self.queries, memory, changes)
            unbuilt = frozenset(step.step for step in current_state.unbuilt)
            ladder = Ladder(
                self.project, self.lake, kept, self.batch, current_state.models, unbuilt
            )
            if has_more:
                journal.ladder, next_due = ladder.check_batch(current_state.ladder), None
            else:
                journal.ladder, next_due = ladder.run(current_state.build_id, rehash=rehash)
            kept.memory(current_state.built_by, now, is_whole=not has_more).save(self.lake)
        journal.update(ladder=tuple(journal.ladder), next_due=next_due, shortfall=None)
        return kept.changes
