"""Which column of a model is its business day."""

from collections.abc import Iterator

from lakeweir.project.meta import Model
from lakeweir.reconcile.gold import Gold


def day_column(model: Model, gold: Gold) -> str | None:
    """Return a model's business day: `days`, or else the one date that its sums are grouped by."""
    candidates = {model.days.column} if model.days else set(_implied(model, gold))
    dates = [column for column in candidates if _is_date(gold, model.table, column)]
    return dates[0] if len(dates) == 1 else None


def _implied(model: Model, gold: Gold) -> Iterator[str]:
    for summary in gold.models.values():
        for declared in summary.sums:
            source = summary.upstream[declared.table]
            # A date that is worked out may be the first of a month, so only a copied one counts.
            copied = {c: sql for c, sql in declared.by.items() if _is_date(gold, source, sql)}
            if summary is model and sum(_is_date(gold, model.table, c) for c in model.grain) < 2:
                yield from copied
            elif source == model.table:
                yield from copied.values()


def _is_date(gold: Gold, table: str, column: str) -> bool:
    return gold.queries.tables.get(table, {}).get(column) == "date"
