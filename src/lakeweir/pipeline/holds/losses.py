"""Whether a snapshot or a correction would take away most of the delivery that it replaces."""

from collections.abc import Collection

from lakeweir.ingest.ledger.records import Accepted
from lakeweir.pipeline.holds.typed import SAMPLED, Summary, TypedRows
from lakeweir.project.rules.entities import Entity


def loss(entity: Entity, rows: TypedRows, new: Accepted, old: Accepted) -> str | None:
    """Continues a sentence about the new one."""
    ours, theirs = rows.summaries(new).values(), rows.summaries(old).values()
    if entity.kind == "snapshot":  # Neither a repeated nor an excluded row keeps a key open.
        what, has, had = "keys", sum(s.keys for s in ours), sum(s.keys for s in theirs)
    else:
        what, has, had = "rows", new.reading.rows, old.reading.rows
    # A small table does lose a key or two. A correction drops one wrong row.
    lost, few = had - has, 2 if entity.kind == "snapshot" else 1
    if lost * 100 > entity.max_shrink_percent * had and (lost > few or not has):
        return f"would replace the {had:,} {what} of {old.delivery} with {has:,}"
    # The same money under other ids or dates is what a correction of those looks like.
    is_same_money = bool(new.reading.totals) and new.reading.totals == old.reading.totals
    if entity.max_shrink_percent < 100 and min(has, had) > 2 * few and not is_same_money:
        if entity.key and _share_no_key(ours, theirs):
            return f"has none of the keys of {old.delivery}, which it would replace"
        days = [a.rows_within(b) for a in ours if a.rows for b in theirs if b.rows]
        if not entity.key and days and not any(days):
            return f"has no line for the days of {old.delivery}, which it would replace"
    return None


def _share_no_key(ours: Collection[Summary], theirs: Collection[Summary]) -> bool:
    """Up to the least hash at which some sample ends, every sample has every key."""
    ends = [each.sampled_keys[-1] for each in (*ours, *theirs) if each.keys > SAMPLED]
    one, other = (
        {key for each in side for key in each.sampled_keys if key <= min(ends, default=key)}
        for side in (ours, theirs)
    )
    return min(len(one), len(other)) > 2 and one.isdisjoint(other)
