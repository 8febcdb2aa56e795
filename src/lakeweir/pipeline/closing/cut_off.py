"""Run the whole ladder as at a period's end, without disturbing today's breaks."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta

from lakeweir.core.ports import Store
from lakeweir.ingest.ledger import Batch
from lakeweir.periods import Period
from lakeweir.project.load import Project
from lakeweir.project.meta import Model
from lakeweir.reconcile.ladder import Ladder
from lakeweir.reconcile.matching import Matcher
from lakeweir.reconcile.memory import Kept
from lakeweir.reconcile.results import Result

BREAKS_AT_CUT_OFF = "business.cut_off__breaks"
_SUFFIX = "__cut_off"
"""Each check runs under another name, and so in tables of its own. A run drops any leftovers."""


@contextmanager
def ladder_at_end(
    period: Period, project: Project, lake: Store, kept: Kept, batch: Batch, models: Sequence[Model]
) -> Iterator[list[Result]]:
    """Yield the ladder's results. Meanwhile `BREAKS_AT_CUT_OFF` has the open breaks."""
    warehouse, written = kept.queries.warehouse, {BREAKS_AT_CUT_OFF}

    def publish(matcher: Matcher) -> None:
        written.update(matcher.written)
        warehouse.replace_table(BREAKS_AT_CUT_OFF, matcher.breaks_sql(_SUFFIX))

    checks = {
        name + _SUFFIX: check.model_copy(update={"renamed_from": (*check.renamed_from, name)})
        for name, check in project.business_checks.items()
    }
    cut_off = period.end(project.settings.timezone) - timedelta(microseconds=1)
    given = replace(project, business_checks=checks), lake, kept, replace(batch, as_of=cut_off)
    try:
        results, _ = Ladder(*given, models, (), publish).run(None, rehash=True)
        yield [each.changed(check_name=each.check_name.replace(_SUFFIX, "")) for each in results]
    finally:
        for table in written:
            warehouse.drop(table)
