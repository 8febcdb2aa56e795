"""Verifying a rebuild: a new workspace first loads what the last one held, and compares totals."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from lakeweir.core.ports import Store
from lakeweir.core.records import Exact, Record, Value, read_record, replace_record
from lakeweir.guard.enforcement import FinalTotals
from lakeweir.guard.generation import Generation
from lakeweir.pipeline.state import Loaded, read_current_state
from lakeweir.reconcile.layers import is_about_export
from lakeweir.reconcile.results import Result, Rung, Verdict


class Difference(Value):
    total: str
    before: Exact
    after: Exact | None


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
        # While batches were still waiting, the ladder had added up only a part of each table.
        is_partial = any(result.check_name == "backlog" for result in saved.totals)
        before = {} if is_partial else totals_of(saved.totals)
        after = totals_of(read_current_state(self.lake).ladder)
        comparison = Comparison(
            teardown=saved.path,
            compared=len(before),
            differences=tuple(
                Difference(total=name, before=figure, after=after.get(name))
                for name, figure in before.items()
                if after.get(name) != figure
            ),
            changes=tuple(self._changes(loaded)),
        )
        replace_record(self.lake, comparison_path(self.generation), comparison)

    def _changes(self, loaded: Loaded) -> Iterator[str]:
        then = self.final_totals.loaded
        if loaded.project != then.project:
            yield "the project has changed since"
        if loaded.records - then.records:
            yield "decisions have been recorded since"
        if any(r.is_problem and _is_about_tables(r) for r in self.final_totals.totals):
            yield "a check was failing then"


def totals_of(ladder: Iterable[Result]) -> dict[str, Decimal]:
    totals: dict[str, Decimal] = {}
    for result in filter(_is_about_tables, ladder):
        name = " ".join(filter(None, (result.rung, result.check_name, result.currency)))
        figures = {"": result.actual} | result.terms
        totals |= {f"{name} {term}".strip(): n for term, n in figures.items() if n is not None}
    return totals


def _is_about_tables(result: Result) -> bool:
    return result.rung != Rung.SOURCE_TO_FILE and not is_about_export(result)
