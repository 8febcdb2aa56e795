"""A delivery that `supersedes` another takes its place only if it is fit to."""

from collections.abc import Iterator

from lakeweir.core.causes import Cause
from lakeweir.core.errors import suggest
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.ledger.records import Accepted
from lakeweir.pipeline.holds.losses import loss
from lakeweir.pipeline.holds.neighbours import Neighbours
from lakeweir.pipeline.holds.typed import TypedRows
from lakeweir.project.settings.senders import OPERATOR
from lakeweir.reconcile.layers.expected import back_to_the_original


def hold_corrections(neighbours: Neighbours, rows: TypedRows) -> None:
    """A retired correction is checked too: if it was held, what it named still counts."""
    deliveries = neighbours.deliveries
    chains = {name: back_to_the_original(each, deliveries)[1:] for name, each in deliveries.items()}
    corrections = [accepted for name, accepted in deliveries.items() if chains[name]]
    if named := {name for chain in chains.values() for name in chain} & deliveries.keys():
        rows.measure([*corrections, *map(deliveries.__getitem__, named)])
    replaced_by: dict[str, str] = {}
    for accepted in sorted(corrections, key=lambda a: (len(chains[a.delivery]), a.delivery)):
        chain = chains[accepted.delivery]
        earlier = next((name for name in chain if name not in neighbours.held), None)
        if earlier is None or accepted.delivery in neighbours.held:
            continue
        rival = replaced_by.get(earlier)
        for hold in _faults(neighbours, rows, accepted, earlier, rival):
            neighbours.hold(accepted, hold)
        is_retired = neighbours.was_decided("retire", accepted.delivery)
        if accepted.delivery not in neighbours.held and not is_retired:
            replaced_by[earlier] = accepted.delivery


def _faults(
    neighbours: Neighbours,
    rows: TypedRows,
    correction: Accepted,
    earlier: str,
    rival: str | None,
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
            hint = suggest(earlier, _may_be_named(neighbours, correction))
            yield Hold(
                cause=Cause.SUPERSEDES_UNKNOWN,
                detail=f"It supersedes {earlier!r}, which has not come",
                remedy=f"It loads once that has. If the id is wrong"
                f"{f' ({hint})' * hint.endswith('?')}, deliver it again with the right "
                "--supersedes, and retire this one.",
            )
    elif not neighbours.was_decided("retire", earlier):
        yield from _worse(neighbours, rows, correction, neighbours.deliveries[earlier])


def _may_be_named(neighbours: Neighbours, correction: Accepted) -> set[str]:
    """A sender learns no id of another's."""
    sender, others = correction.attempt.sender, neighbours.deliveries.values()
    named = (each for each in others if sender in (None, OPERATOR, each.attempt.sender))
    return {each.delivery for each in named} - {correction.delivery}


def _worse(neighbours: Neighbours, rows: TypedRows, new: Accepted, old: Accepted) -> Iterator[Hold]:
    entity, has, had = neighbours.entity, new.reading.rows, old.reading.rows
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
    elif what := loss(entity, rows, new, old):
        yield Hold(
            cause=Cause.BAD_REPLACEMENT,
            file=new.manifest.files[0].path,
            detail=f"It {what}",
            remedy="A correction replaces a delivery whole. Check the id that it supersedes, or "
            f"send every row again with `--supersedes {new.delivery}`.",
        )
