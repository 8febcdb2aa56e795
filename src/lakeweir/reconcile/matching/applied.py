"""Works out which matches and write-offs still apply to an item, and reports the others."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cache
from operator import itemgetter

from lakeweir.core.causes import Cause
from lakeweir.core.errors import UsageError
from lakeweir.core.ports import Row, Store
from lakeweir.project.rules.business import BusinessCheck
from lakeweir.reconcile.matching.breaks import Break
from lakeweir.reconcile.matching.decisions import (
    Applied,
    BreakDecision,
    counted_once,
    in_force,
    unapproved,
    under_current_checks,
    waiting,
)
from lakeweir.reconcile.matching.items import Items
from lakeweir.reconcile.memory import Memory
from lakeweir.reconcile.queries import grouped
from lakeweir.reconcile.results import Result, Rung


def apply(decisions: Sequence[BreakDecision], items: Items) -> list[Applied]:
    """Return one check's decisions, each with whether it applies. Call it after matching."""

    def named_by(decision: BreakDecision, rows: Mapping[str, list[Row]]) -> list[Row]:
        own = (row for key in decision.keys for row in rows.get(key, ()))
        return [row for row in own if decision.covers(row["counterparty"], items.check)]

    has_write_offs = any(decision.write_off for decision in decisions)
    written_off = items.queries.run("written_off", check=items.name) if has_write_offs else []
    accepted = grouped(written_off, itemgetter("item_key"))
    present = cache(lambda: grouped(items.decided(), itemgetter("item_key")))

    def applies(decision: BreakDecision) -> bool | None:
        """Whether a decision applies, or None if that depends on lines after the cut-off."""
        if not (write_off := decision.write_off):
            return {row["item_key"] for row in named_by(decision, present())} == set(decision.keys)
        found = ((row["currency"], row["amount"]) for row in named_by(decision, accepted))
        if (write_off.currency, write_off.amount) in found:
            return True
        days = (row["last_day"] for row in named_by(decision, present()))
        return None if any(isinstance(d, date) and d > items.timing.today for d in days) else False

    return [Applied(decision=each, applies=applies(each)) for each in decisions]


def check_unused(applied: Iterable[Applied]) -> Iterator[Result]:
    """Report decisions that no longer apply to any item, as EXPLAINED rather than FAIL."""
    for name, unused in Counter(decision.check for decision in unused_of(applied)).items():
        said = "1 decision applies" if unused == 1 else f"{unused:,} decisions apply"
        detail = f"{said} to nothing any more; `weir break list {name}` says which"
        result = Result(rung=Rung.BUSINESS, check_name=f"{name}.decisions")
        yield result.explained(Cause.UNUSED_DECISION, detail)


def unused_of(applied: Iterable[Applied]) -> list[BreakDecision]:
    return counted_once(each.decision for each in applied if each.applies is False)


def check_orphaned(
    decisions: Sequence[BreakDecision], declared: Collection[str]
) -> Iterator[Result]:
    """Report decisions of a check that is no longer declared, so that a rename loses none."""
    for name in sorted({decision.check for decision in decisions}.difference(declared)):
        why = (
            f"it has decisions, and is no longer declared. If it has a new name, give that check "
            f"`renamed_from: {name}`. If it is gone for good, "
            f"`weir break withdraw {name} --all --reason TEXT` takes them back"
        )
        yield Result.not_checked(Rung.BUSINESS, name, why, Cause.CHECK_NOT_DECLARED)


def read_applied(lake: Store, records: Sequence[BreakDecision] | None = None) -> list[Applied]:
    """Return the matches and write-offs in force, each as the last run applied it.

    `records` are the stored ones, for a caller who has read them.
    """
    by_id = grouped(Memory.read(lake).decisions, lambda each: each.decision.id)
    stored = in_force(BreakDecision.read_all(lake) if records is None else records)
    return [each for d in stored for each in by_id.get(d.id) or [Applied(decision=d)]]


def named_decisions(
    lake: Store,
    checks: Mapping[str, BusinessCheck],
    check: str,
    keys: Collection[str],
    counterparty: str | None,
) -> list[BreakDecision]:
    """Return a check's decisions on `keys`, or all if none is given, even for a removed check."""
    records = BreakDecision.read_all(lake)
    applied = (each.decision for each in read_applied(lake, records))
    decisions = under_current_checks((*applied, *unapproved(records)), checks)
    own = [d for d in decisions if d.check == check and counterparty in (None, d.counterparty)]
    if not own:
        raise UsageError(f"{check} has no such decisions. `weir decision list` shows them all.")
    for key in keys:
        if not (parties := {d.counterparty for d in own if key in d.keys}):
            raise UsageError(f"No decision of {check} names {key!r}.")
        if len(parties) > 1:
            raise UsageError(f"{key!r} has several counterparties. Pick one with --counterparty.")
    return [d for d in own if not keys or any(key in d.keys for key in keys)]


def with_decisions(
    breaks: Sequence[Break], lake: Store, checks: Mapping[str, BusinessCheck]
) -> list[Break]:
    """Return the breaks, marking those that someone has decided, and no run has applied."""
    seen = {each.decision.id for each in Memory.read(lake).decisions}
    records = BreakDecision.read_all(lake)
    pending = {each.id: each for each in waiting(records)}
    new = [*(each for each in in_force(records) if each.id not in seen), *pending.values()]
    named = ((key, each) for each in under_current_checks(new, checks) for key in each.keys)
    by_key = grouped(named, lambda pair: (pair[1].check, pair[0]))

    def decided(item: Break) -> str | None:
        for _, each in by_key.get((item.check_name, item.item_key), ()):
            currency = each.write_off.currency if each.write_off else each.currency
            check = checks.get(each.check)
            if check and each.covers(item.counterparty, check) and currency == item.currency:
                waits = ", waits for approval" * (each.id in pending)
                return (
                    f"{'written off' if each.write_off else 'matched'} by {each.decided_by}{waits}"
                )
        return None

    return [replace(each, decided=decided(each)) for each in breaks]
