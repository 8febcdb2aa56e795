"""Makes the decisions that match breaks or write them off, and that approve or undo those."""

from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal

from lakeweir.core.causes import Cause
from lakeweir.core.decisions import Signature
from lakeweir.core.errors import UsageError
from lakeweir.project.rules.business import BusinessCheck
from lakeweir.project.values.numbers import exact_sum
from lakeweir.reconcile.matching.breaks import Break, listed
from lakeweir.reconcile.matching.decisions import BreakDecision, WriteOff

_ZERO = Decimal(0)


def write_off(item: Break, check: BusinessCheck, signature: Signature) -> BreakDecision:
    is_empty = item.cause == Cause.EMPTY_AMOUNT
    return BreakDecision(
        action="accept",
        check=item.check_name,
        keys=(item.item_key,),
        counterparty=item.counterparty or "",
        write_off=WriteOff(currency=item.currency, amount=item.amount, has_empty_amount=is_empty),
        places=_places([item]),
        needs_approval=_needs_approval([item], check),
        **dict(signature),
    )


def match(
    items: Sequence[Break],
    check: BusinessCheck,
    signature: Signature,
    allocations: Mapping[str, Decimal] | None = None,
) -> BreakDecision:
    """Match items. `allocations` says, by key, how much of an item the others settle."""
    _require_matchable(items, check)
    rest = _rest(items, allocations or {})
    holders = [key for key, amount in rest.items() if amount]
    # Where the rest has only one place to go, the items simply become one, under that key.
    is_merged = not holders or (not allocations and sum(bool(each.ours) for each in items) < 2)
    if is_merged:
        items = sorted(items, key=lambda each: each.item_key not in holders)
    return BreakDecision(
        action="match",
        check=items[0].check_name,
        keys=tuple(each.item_key for each in items),
        counterparty=max(each.counterparty or "" for each in items),
        currency=items[0].currency,
        amounts=tuple(each.amount for each in items),
        rest=() if is_merged else tuple(rest[each.item_key] for each in items),
        places=_places(items),
        needs_approval=_needs_approval(items, check),
        **dict(signature),
    )


def approval_of(decision: BreakDecision, signature: Signature) -> BreakDecision:
    if signature.is_same_person(decision):
        raise UsageError(
            f"{decision.decided_by} decided {decision.id}, so someone else must approve it."
        )
    return BreakDecision(
        action="approve",
        check=decision.check,
        keys=decision.keys,
        counterparty=decision.counterparty,
        approves=(decision.id,),
        **dict(signature),
    )


def withdrawal_of(decisions: Sequence[BreakDecision], signature: Signature) -> BreakDecision:
    """Return the record that undoes these decisions, which are all of one check."""
    parties = {each.counterparty for each in decisions}
    return BreakDecision(
        action="withdraw",
        check=decisions[0].check,
        keys=tuple(dict.fromkeys(key for each in decisions for key in each.keys)),
        counterparty=parties.pop() if len(parties) == 1 else None,
        withdraws=tuple(dict.fromkeys(each.id for each in decisions)),
        **dict(signature),
    )


def _needs_approval(items: Sequence[Break], check: BusinessCheck) -> bool:
    """Tell whether any item is above the check's limit. One without an amount may be."""
    approval = check.approval
    return approval is not None and any(
        abs(each.amount) > approval.above or each.cause == Cause.EMPTY_AMOUNT for each in items
    )


def _rest(items: Sequence[Break], allocations: Mapping[str, Decimal]) -> dict[str, Decimal]:
    """Return what stays open on each item. The oldest of ours are settled first."""
    amounts = {each.item_key: each.amount for each in items}
    rest = dict.fromkeys(amounts, _ZERO)
    for key, part in allocations.items():
        if key not in amounts:
            raise UsageError(f"An amount is allocated to {key!r}, which is not in the match.")
        if not 0 <= part <= abs(amounts[key]) or part != part.quantize(amounts[key]):
            raise UsageError(f"{key!r} has {abs(amounts[key]):,f} open, so {part:,f} does not fit.")
        rest[key] = amounts[key] - part.copy_sign(amounts[key])
    left = exact_sum([*amounts.values(), *(-amount for amount in rest.values())])
    others = [each for each in items if each.item_key not in allocations]
    if allocations:
        least = exact_sum(min(each.amount, _ZERO) for each in others)
        most = exact_sum(max(each.amount, _ZERO) for each in others)
        if not least <= left <= most:
            raise UsageError("More is allocated than the match's other items come to.")
    holders = [each for each in others if each.ours and not allocations] or others
    newest_first = sorted(holders, key=lambda each: each.business_day or date.min)[::-1]
    for each in newest_first:
        part = min(max(left, min(each.amount, _ZERO)), max(each.amount, _ZERO))
        rest[each.item_key], left = part, left - part
    if left:  # They paid more than all of ours.
        rest[newest_first[0].item_key] += left
    return rest


def _require_matchable(items: Sequence[Break], check: BusinessCheck) -> None:
    if len({each.item_key for each in items}) < 2:
        raise UsageError("Name at least two items to match.")
    if len(currencies := {each.currency for each in items}) > 1:
        named = " and ".join(sorted(map(str, currencies)))
        raise UsageError(f"These are in {named}, and currencies are never added together.")
    parties = {each.counterparty for each in items}
    if len(parties if check.compares_counterparties else parties - {None}) > 1:
        raise UsageError(
            f"These are under {listed(parties)}, and one counterparty's money never settles "
            "another's. Have the wrong one corrected, or accept each."
        )


def _places(items: Sequence[Break]) -> dict[str, str]:
    return {each.item_key: each.place for each in items if each.place}
