"""Checks what senders say they sent against what intake counted and archived."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal

from lakeweir.core.causes import Cause
from lakeweir.core.ports import Store
from lakeweir.ingest.integrity import originals
from lakeweir.ingest.ledger import (
    Accepted,
    Count,
    Verification,
    claimed_sum,
    counted_total,
    totalled_column,
)
from lakeweir.project.rules.entities import Entity
from lakeweir.project.values.numbers import exact_sum
from lakeweir.reconcile.results import Result, Rung, Verdict

_RUNG = Rung.SOURCE_TO_FILE


def check_accepted(
    name: str, entity: Entity, deliveries: Sequence[Accepted], lake: Store, *, rehash: bool
) -> Iterator[Result]:
    deliveries = [accepted for accepted in deliveries if not accepted.purged]
    yield _check_rows(name, deliveries).changed(verification=Verification.of(deliveries))
    yield from _check_totals(name, entity, deliveries)
    yield _check_archive(name, deliveries, lake, rehash=rehash)


def _check_rows(name: str, deliveries: Sequence[Accepted]) -> Result:
    claimed = sum(file.rows for accepted in deliveries for file in accepted.manifest.files)
    counted = sum(accepted.reading.rows for accepted in deliveries)
    result = Result.of(_RUNG, f"{name}.rows", (claimed, counted))
    explained: dict[str, int] = defaultdict(int)
    unexplained: dict[str, int] = defaultdict(int)
    for accepted in deliveries:
        for count in Count.each(accepted.manifest.files, accepted.reading.sources):
            if count.explanation:
                explained[f"{accepted.delivery}: {count.explanation}"] += count.difference
            elif count.difference:
                unexplained[accepted.delivery] += count.difference
    if explained:
        result = result.failing(Cause.RECOUNTED, explained).changed(status=Verdict.EXPLAINED)
    return result.failing(Cause.ROW_COUNT_MISMATCH, unexplained)


def _check_totals(name: str, entity: Entity, deliveries: Sequence[Accepted]) -> Iterator[Result]:
    """Compare manifests' totals with the files' again, since changed rules can alter the sums."""
    figures: dict[tuple[str, str | None], list[tuple[str, Decimal, Decimal]]] = defaultdict(list)
    for accepted in deliveries:
        for claim in accepted.manifest.totals:
            if column := totalled_column(entity, claim):
                found = counted_total(entity, claim, accepted.reading.totals)
                currency = found[0].currency if found else claim.currency
                counted = exact_sum(total.sum for total in found)
                claimed = claimed_sum(entity, claim, found[0]) if found else claim.sum
                figures[column, currency].append((accepted.delivery, claimed, counted))
    for (column, currency), rows in figures.items():
        sums = exact_sum(row[1] for row in rows), exact_sum(row[2] for row in rows)
        where = {f"{at} says {x:f} and now reads as {y:f}": x - y for at, x, y in rows if x != y}
        result = Result.of(_RUNG, f"{name}.{column}", sums, currency)
        yield result.failing(Cause.TOTAL_MISMATCH, where)


def _check_archive(
    name: str, deliveries: Sequence[Accepted], lake: Store, *, rehash: bool
) -> Result:
    names = {name, *(accepted.earlier_name or name for accepted in deliveries)}
    entries = {entry.path: entry for each in names for entry in lake.list(f"archive/{each}")}
    faults: dict[Cause, list[str]] = defaultdict(list)
    files = list(originals(deliveries))
    for file in files:
        if damage := file.damage(lake, entries.get(file.path), rehash=rehash):
            faults[damage[0]].append(damage[1])
    intact = len(files) - sum(map(len, faults.values()))
    result = Result.of(_RUNG, f"{name}.archive", (len(files), intact))
    cause = min(faults, key=list(Cause).index, default=Cause.FILE_MISSING)
    return result.failing(cause, {place: 1 for places in faults.values() for place in places})
