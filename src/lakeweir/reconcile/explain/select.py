"""The entry point of `weir explain`: finds the checks that a name means, and explains each."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date
from difflib import get_close_matches

from lakeweir.core.errors import UsageError, suggest
from lakeweir.core.ports import Store, Warehouse
from lakeweir.project.load import Project
from lakeweir.project.meta import Model
from lakeweir.reconcile.calendar import Calendar
from lakeweir.reconcile.explain.business import BusinessExplainer
from lakeweir.reconcile.explain.explanation import Split
from lakeweir.reconcile.explain.layers import explain_layer
from lakeweir.reconcile.gold import Gold
from lakeweir.reconcile.matching.applied import read_applied
from lakeweir.reconcile.matching.breaks import unchecked
from lakeweir.reconcile.matching.decisions import counted_once
from lakeweir.reconcile.queries import Queries
from lakeweir.reconcile.results import Result, Rung, Verdict


def select_checks(ladder: Sequence[Result], name: str, declared: Collection[str]) -> list[Result]:
    """Find checks by check, entity, model or rung name. If several match, omit passing ones."""
    names = [(r, (r.check_name, r.check_name.partition(".")[0], r.rung.value)) for r in ladder]
    chosen = [result for result, known_as in names if name in known_as]
    if not chosen and name in declared:
        return [Result.not_checked(Rung.BUSINESS, name, unchecked(ladder, [name])[name])]
    if not chosen:
        known = {each for _, known_as in names for each in known_as}
        is_typo = get_close_matches(name.lower(), [each.lower() for each in known])
        hint = suggest(name, known) if is_typo else "`weir reconcile` lists them"
        raise UsageError(f"No check {name!r}; {hint}")
    if all(result.check_name == name for result in chosen) or name in declared:
        top = chosen[-1].rung
        return [r for r in chosen if r.status != Verdict.PASS or r.terms or r.rung == top]
    chosen = [r for r in chosen if r.is_problem or not r.is_checksum]
    return [result for result in chosen if result.status != Verdict.PASS] or chosen


def explain_checks(
    project: Project,
    lake: Store,
    warehouse: Warehouse,
    models: Sequence[Model],
    results: Sequence[Result],
    *,
    day: date | None,
    limit: int,
) -> Iterator[Split]:
    if day and any(result.rung != Rung.BUSINESS for result in results):
        raise UsageError(
            "--day applies to business checks; the others go by delivery, key or group."
        )
    queries = Queries(warehouse, __package__)
    gold = Gold({model.table: model for model in models}, project.entities, queries)
    calendar = Calendar.of(project.settings)
    decisions = counted_once(each.decision for each in read_applied(lake))
    business = BusinessExplainer(gold, calendar, decisions, limit)
    explained = set()
    for result in results:
        name, check = result.check_name, project.business_checks.get(result.check_name)
        if result.rung != Rung.BUSINESS or result.expected is None or check is None:
            yield explain_layer(result, gold, limit)
        elif name not in explained:
            explained.add(name)
            yield from business.explain(name, check, day)
