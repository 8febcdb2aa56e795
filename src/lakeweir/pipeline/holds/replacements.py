"""Hold corrections and snapshots that are not fit to replace the delivery before them."""

from collections.abc import Collection, Iterator
from datetime import timedelta

from lakeweir.core.causes import Cause
from lakeweir.core.errors import nearest_name
from lakeweir.ingest.holds import unlike_the_last
from lakeweir.ingest.ledger import Accepted, Hold
from lakeweir.pipeline.holds.neighbours import Neighbours
from lakeweir.pipeline.holds.typed import SAMPLED, Summary, TypedRows
from lakeweir.project.settings.senders import OPERATOR
from lakeweir.reconcile.layers import back_to_the_original

_ANY_CLOCK = timedelta(days=1)
"""How far ahead an as-of time may be, allowing for time zones and end-of-day stamps."""


def hold_corrections(neighbours: Neighbours) -> None:
    """Hold corrections, even retired ones, that are unfit to replace what they supersede."""
    deliveries = neighbours.deliveries
    chains = {name: back_to_the_original(each, deliveries)[1:] for name, each in deliveries.items()}
    corrections = [accepted for name, accepted in deliveries.items() if chains[name]]
    if named := {name for chain in chains.values() for name in chain} & deliveries.keys():
        neighbours.rows.measure([*corrections, *map(deliveries.__getitem__, named)])
    replaced_by: dict[str, str] = {}
    for accepted in sorted(corrections, key=lambda a: (len(chains[a.delivery]), a.delivery)):
        chain = chains[accepted.delivery]
        earlier = next((name for name in chain if name not in neighbours.held), None)
        if earlier is None or accepted.delivery in neighbours.held:
            continue
        if accepted.purged and accepted.purged.was_void:
            neighbours.held.add(accepted.delivery)
        rival = replaced_by.get(earlier)
        for hold in () if accepted.purged else _faults(neighbours, accepted, earlier, rival):
            neighbours.hold(accepted, hold)
        is_retired = neighbours.was_decided("retire", accepted.delivery)
        if accepted.delivery not in neighbours.held and not is_retired:
            replaced_by[earlier] = accepted.delivery


def _faults(
    neighbours: Neighbours, new: Accepted, earlier: str, rival: str | None
) -> Iterator[Hold]:
    if rival:
        yield Hold(
            cause=Cause.BAD_REPLACEMENT,
            against=rival,
            detail=f"It supersedes {earlier}, and so does {rival}, so both would count",
            remedy=f"Deliver it again with `--supersedes {rival}`, and retire this one.",
        )
    elif earlier not in neighbours.deliveries:
        if not neighbours.was_decided("set_aside", earlier):
            nearest = nearest_name(earlier, _may_be_named(neighbours, new))
            hint = f" (did you mean {nearest!r}?)" if nearest else ""
            yield Hold(
                cause=Cause.SUPERSEDES_UNKNOWN,
                detail=f"It supersedes {earlier!r}, which has not come",
                remedy=f"It loads once that has. If the id is wrong{hint}, deliver it again with "
                "the right --supersedes, and retire this one.",
            )
    elif not (neighbours.was_decided("retire", earlier) or neighbours.deliveries[earlier].purged):
        yield from _worse(neighbours.rows, new, neighbours.deliveries[earlier])


def _may_be_named(neighbours: Neighbours, correction: Accepted) -> set[str]:
    """Return the delivery ids that a "did you mean" may show: never another sender's."""
    sender, others = correction.attempt.sender, neighbours.deliveries.values()
    named = (each for each in others if sender in (None, OPERATOR, each.attempt.sender))
    return {each.delivery for each in named} - {correction.delivery}


def _worse(rows: TypedRows, new: Accepted, old: Accepted) -> Iterator[Hold]:
    entity, has, had = rows.entity, new.reading.rows, old.reading.rows
    faulty = rows.summaries(new)
    bad = sum(summary.faulty for summary in faulty.values())
    was_bad = sum(summary.faulty for summary in rows.summaries(old).values())
    if bad * 100 > entity.quarantine_limit * has and bad * had > was_bad * has:
        file, row = next((name, s.first_fault) for name, s in faulty.items() if s.faulty)
        yield Hold(
            cause=Cause.BAD_REPLACEMENT,
            file=file,
            row=row,
            detail=f"It would replace {old.delivery}, and {bad:,} of its {has:,} rows break a "
            f"rule, from row {row} of {file} on",
            remedy=f"Send a readable correction with `--supersedes {new.delivery}`, "
            "or fix the rule.",
        )
    elif what := _loss(rows, new, old):
        yield Hold(
            cause=Cause.BAD_REPLACEMENT,
            file=new.manifest.files[0].path,
            detail=f"It {what}",
            remedy="A correction replaces a delivery whole. Check the id that it supersedes, or "
            f"send every row again with `--supersedes {new.delivery}`.",
        )


def hold_future(neighbours: Neighbours) -> None:
    """Hold deliveries dated in the future, which would override every true one until then."""
    for accepted in neighbours.deliveries.values() if neighbours.entity.needs_as_of else ():
        as_of, came = accepted.as_of, accepted.attempt.recorded_at
        # Synthetic data, which has a fingerprint, keeps its own time.
        if as_of and as_of > came + _ANY_CLOCK and not accepted.manifest.fingerprint:
            detail = f"It is as of {as_of:%Y-%m-%d %H:%M} UTC, and came on {came:%Y-%m-%d}"
            remedy = "Deliver it again with the right --as-of, and retire this one."
            neighbours.hold(accepted, Hold(cause=Cause.FUTURE_AS_OF, detail=detail, remedy=remedy))


def hold_short_snapshots(neighbours: Neighbours) -> None:
    """Hold each snapshot that is far shorter than, or unlike, the last one that counts."""
    dated = [accepted for accepted in neighbours.counted() if accepted.as_of]
    if len(dated) > 1:
        neighbours.rows.measure(dated)
    before = None
    for accepted in sorted(dated, key=lambda a: (a.as_of, -a.reading.rows, a.delivery)):
        if before and (what := _loss(neighbours.rows, accepted, before)):
            hold = Hold(
                cause=Cause.SHORT_SNAPSHOT,
                file=accepted.manifest.files[0].path,
                detail=f"{accepted.manifest.files[0].path} {what}",
                remedy="Have the whole table sent again, with --supersedes. If this table often "
                "loses that much, raise `max_shrink_percent`.",
            )
            if neighbours.hold(accepted, hold):
                continue
        unlike = unlike_the_last(accepted, before) if before else None
        if not (unlike and neighbours.hold(accepted, unlike)):
            before = accepted


def _loss(rows: TypedRows, new: Accepted, old: Accepted) -> str | None:
    """Describe how replacing `old` with `new` would lose too much data, or return None."""
    entity, ours, theirs = rows.entity, rows.summaries(new).values(), rows.summaries(old).values()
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
    # Up to the least hash at which some sample ends, every sample has every key.
    ends = [each.sampled_keys[-1] for each in (*ours, *theirs) if each.keys > SAMPLED]
    one, other = (
        {key for each in side for key in each.sampled_keys if key <= min(ends, default=key)}
        for side in (ours, theirs)
    )
    return min(len(one), len(other)) > 2 and one.isdisjoint(other)
