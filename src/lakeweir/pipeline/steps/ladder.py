"""The reconcile step: run the ladder, reusing earlier results where nothing has changed."""

from dataclasses import dataclass
from datetime import timedelta

from lakeweir import periods
from lakeweir.core.causes import Cause
from lakeweir.core.ports import Clock, QueryError, Store
from lakeweir.ingest.ledger import Batch
from lakeweir.pipeline.state.history import Journal
from lakeweir.project.load import Project
from lakeweir.reconcile.changes import Changes
from lakeweir.reconcile.ladder import Ladder
from lakeweir.reconcile.memory import Kept, Memory
from lakeweir.reconcile.queries import Queries
from lakeweir.reconcile.results import Result, Rung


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
        """Run the ladder on what changed, or on everything if due. Return the scope checked."""
        journal, state, now = self.journal, self.journal.current_state, self.clock()
        # Damage that only a rehash can see stays open until another rehash clears it.
        rehash = rehash or any(r.cause == Cause.HASH_MISMATCH for r in state.ladder_of_lake)
        with journal.step("reconcile"):
            memory = Memory.read(self.lake)
            oldest = now - timedelta(days=self.project.settings.reconcile_every_days)
            if state.error or (memory.is_due(oldest) and not has_more):
                changes = Changes()
            kept = Kept(self.queries, memory, changes)
            unbuilt = frozenset(step.step for step in state.unbuilt)
            ladder = Ladder(self.project, self.lake, kept, self.batch, state.models, unbuilt)
            if has_more:
                journal.ladder, next_due = ladder.check_batch(state.ladder), None
            else:
                journal.ladder, next_due = ladder.run(state.build_id, rehash=rehash)
                self._check_closed_periods(ladder)
            kept.memory(state.built_by, now, is_whole=not has_more).save(self.lake)
        journal.update(ladder=tuple(journal.ladder), next_due=next_due, shortfall=None)
        return kept.changes

    def _check_closed_periods(self, ladder: Ladder) -> None:
        if not (closes := periods.latest_closes(self.lake)):
            self.journal.update(restated=())
            return
        given = self.project, self.lake, self.batch, ladder.gold, ladder.kept.totals
        try:
            self.journal.update(restated=tuple(periods.check_closed(closes, *given)))
        except QueryError as error:
            why, rung = str(error).partition("\n")[0], Rung.GOLD_TO_REPORT
            self.journal.ladder.append(Result.not_checked(rung, "closes", why, Cause.QUERY_FAILED))
