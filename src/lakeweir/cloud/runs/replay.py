"""Verifying a rebuild: a new workspace first loads what the last one held, and compares totals."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from lakeweir.core.ports import Store
from lakeweir.core.records import Record, read_record, replace_record
from lakeweir.guard.enforcement import FinalTotals
from lakeweir.guard.generation import Generation
from lakeweir.pipeline.state import Loaded, read_current_state
from lakeweir.pipeline.totals import Difference, differences, is_about_tables, is_partial, totals_of
from lakeweir.reconcile.results import Verdict


class Comparison(Record):
    teardown: str
    """The path of the totals that were saved before the teardown."""
    compared: int
    differences: tuple[Difference, ...]
    changes: tuple[str, ...] = ()
    """Possible reasons for a difference, such as "the project has changed since"."""

    @property
    def status(self) -> Verdict:
        if not self.compared:
            return Verdict.NOT_CHECKED
        return Verdict.FAIL if self.differences else Verdict.PASS


def comparison_path(generation: Generation) -> str:
    return f"rebuilds/generation-{generation.number}.json"


def read_comparison(lake: Store, generation: Generation) -> Comparison | None:
    return read_record(lake, comparison_path(generation), Comparison)


@dataclass(frozen=True)
class Replay:
    lake: Store
    generation: Generation
    final_totals: FinalTotals

    @classmethod
    def pending(cls, lake: Store, generation: Generation) -> Self | None:
        if generation.replaces is None or read_comparison(lake, generation):
            return None
        final_totals = read_record(lake, generation.replaces, FinalTotals)
        return cls(lake, generation, final_totals) if final_totals else None

    def compare(self, loaded: Loaded) -> None:
        saved = self.final_totals
        before = {} if is_partial(saved.totals) else totals_of(saved.totals)
        comparison = Comparison(
            teardown=saved.path,
            compared=len(before),
            differences=differences(before, read_current_state(self.lake).ladder),
            changes=tuple(self._changes(loaded)),
        )
        replace_record(self.lake, comparison_path(self.generation), comparison)

    def _changes(self, loaded: Loaded) -> Iterator[str]:
        then = self.final_totals.loaded
        if loaded.project != then.project:
            yield "the project has changed since"
        if loaded.records - then.records:
            yield "decisions have been recorded since"
        if any(r.is_problem and is_about_tables(r) for r in self.final_totals.totals):
            yield "a check was failing then"
