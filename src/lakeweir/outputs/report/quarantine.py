"""The report's quarantine by reason, with the first rows of each."""

from collections import Counter
from dataclasses import dataclass

from lakeweir.core.ports import Row
from lakeweir.outputs.report.bounded import Bounded
from lakeweir.outputs.report.mask import Mask
from lakeweir.outputs.report.raw_record import RawRecord, masked_record
from lakeweir.reconcile.gold import Gold

_ROWS_OF_A_REASON = 8


@dataclass(frozen=True)
class QuarantinedRow:
    entity: str
    delivery: str
    file: str
    row: int
    record: RawRecord


@dataclass(frozen=True)
class Reason:
    reason: str
    by_entity: tuple[tuple[str, int], ...]
    rows: Bounded[QuarantinedRow]


def quarantine_counts(gold: Gold) -> list[Row]:
    """Count the quarantined rows by entity, delivery and reason."""
    queries = gold.queries
    return queries.run("quarantine_by_delivery") if "silver.quarantine" in queries.tables else []


def reasons_of(counts: list[Row], gold: Gold, mask: Mask) -> tuple[Reason, ...]:
    by_reason: dict[str, Counter[str]] = {}
    for count in counts:
        by_reason.setdefault(count["reason"], Counter())[count["entity"]] += count["records"]
    examples = gold.queries.run("quarantine_examples", limit=_ROWS_OF_A_REASON) if counts else []
    declared = [row for row in examples if row["entity"] in gold.entities]
    reasons = (
        Reason(
            reason,
            tuple(sorted(entities.items(), key=lambda pair: (-pair[1], pair[0]))),
            Bounded(
                tuple(_masked(row, gold, mask) for row in declared if row["reason"] == reason),
                entities.total(),
            ),
        )
        for reason, entities in by_reason.items()
    )
    return tuple(sorted(reasons, key=lambda each: (-each.rows.total, each.reason)))


def _masked(row: Row, gold: Gold, mask: Mask) -> QuarantinedRow:
    record = masked_record(
        row["entity"],
        gold.entities[row["entity"]],
        mask,
        reason=row["reason"],
        column=row["column_name"] or "",
        detail=row["detail"] or "",
        raw=row["raw_record"],
    )
    place = row["_delivery"], row["_source_file"], row["_source_row"]
    return QuarantinedRow(row["entity"], *place, record)
