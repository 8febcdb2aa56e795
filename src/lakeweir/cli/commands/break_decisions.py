"""`weir break match`, `accept` and `withdraw`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from lakeweir.cli.app import command
from lakeweir.cli.commands.breaks import Counterparty, described, group, known_check, print_breaks
from lakeweir.cli.decisions import decide
from lakeweir.cli.options import By, DryRun, Reason, Yes
from lakeweir.cli.output import complain, count, say
from lakeweir.cli.session import Session
from lakeweir.core.causes import Cause
from lakeweir.core.errors import UsageError
from lakeweir.core.ports import Row

if TYPE_CHECKING:
    from lakeweir.reconcile.matching.decisions import BreakDecision

Keys = Annotated[list[str], typer.Argument(metavar="KEY...")]


@command("match", group)
def match(
    session: Session,
    check: str,
    keys: Keys,
    reason: Reason,
    counterparty: Counterparty = None,
    by: By = None,
    yes: Yes = False,
    dry_run: DryRun = False,
) -> None:
    """Treat items that no key joins as one. Any difference stays open, under the first key."""
    from lakeweir.reconcile.matching.breaks import places_of, require_matchable
    from lakeweir.reconcile.matching.decisions import BreakDecision

    why, who, when = session.signature(reason, by)
    breaks = _named(session, check, keys, counterparty)
    require_matchable(breaks, session.loaded.business_checks[check])
    amounts = {row["item_key"]: row["amount"] for row in breaks}
    decision = BreakDecision(
        action="match",
        check=check,
        keys=tuple(amounts),
        counterparty=max(row["counterparty"] or "" for row in breaks),
        currency=breaks[0]["currency"],
        amounts=tuple(amounts.values()),
        places=places_of(breaks),
        reason=why,
        decided_by=who,
        decided_at=when,
    )
    left = f"{sum(amounts.values()):,f} {breaks[0]['currency']}"
    what = f"match {count(len(breaks), 'item')}, which leaves {left}"
    _decide(session, [decision], breaks, what, yes=yes, dry_run=dry_run)


@command("accept", group)
def accept(
    session: Session,
    check: str,
    keys: Keys,
    reason: Reason,
    counterparty: Counterparty = None,
    by: By = None,
    yes: Yes = False,
    dry_run: DryRun = False,
) -> None:
    """Write off breaks. One whose amount changes later is open again."""
    from lakeweir.reconcile.matching.breaks import places_of
    from lakeweir.reconcile.matching.decisions import BreakDecision, WriteOff

    why, who, when = session.signature(reason, by)
    breaks = _named(session, check, keys, counterparty)
    decisions = [
        BreakDecision(
            action="accept",
            check=check,
            keys=(row["item_key"],),
            counterparty=row["counterparty"] or "",
            write_off=WriteOff(
                currency=row["currency"],
                amount=row["amount"],
                has_empty_amount=row["cause"] == Cause.EMPTY_AMOUNT,
            ),
            places=places_of([row]),
            reason=why,
            decided_by=who,
            decided_at=when,
        )
        for row in breaks
    ]
    for key in (row["item_key"] for row in breaks if not row["is_due"]):
        complain(f"{key} is not due yet. Written off, it will never show as overdue.")
    what = f"write off {count(len(breaks), 'break')}"
    _decide(session, decisions, breaks, what, yes=yes, dry_run=dry_run)


@command("withdraw", group)
def withdraw(
    session: Session,
    check: str,
    reason: Reason,
    keys: Annotated[list[str] | None, typer.Argument(metavar="[KEY]...")] = None,
    every: Annotated[bool, typer.Option("--all", help="Every decision of the check.")] = False,
    counterparty: Counterparty = None,
    by: By = None,
    yes: Yes = False,
    dry_run: DryRun = False,
) -> None:
    """Take back the matches and write-offs that name these items."""
    from lakeweir.reconcile.matching.applied import named_decisions
    from lakeweir.reconcile.matching.decisions import BreakDecision, counted_once

    why, who, when = session.signature(reason, by)
    if bool(keys) == every:
        raise UsageError("Give either the keys of some items, or --all.")
    checks = session.loaded.business_checks
    named = named_decisions(session.lake, checks, check, keys or (), counterparty)
    decision = BreakDecision(
        action="withdraw",
        check=check,
        keys=tuple(dict.fromkeys(key for each in named for key in each.keys)),
        counterparty=counterparty,
        withdraws=tuple(each.id for each in named),
        reason=why,
        decided_by=who,
        decided_at=when,
    )
    for each in () if session.as_json else counted_once(named):
        say(described(each))
    what = f"withdraw {count(len(counted_once(named)), 'decision')}"
    _decide(session, [decision], [], what, yes=yes, dry_run=dry_run)


def _named(session: Session, check: str, keys: list[str], counterparty: str | None) -> list[Row]:
    from lakeweir.reconcile.matching.breaks import named_breaks, unchecked

    if skipped := unchecked(session.health().ladder, [known_check(session, check)]):
        raise UsageError(f"{check} was not checked, so its breaks are not known: {skipped[check]}")
    with session.reader() as warehouse:
        return named_breaks(warehouse, check, keys, counterparty)


def _decide(
    session: Session,
    decisions: Sequence[BreakDecision],
    breaks: list[Row],
    what: str,
    *,
    yes: bool,
    dry_run: bool,
) -> None:

    def record() -> None:
        for decision in decisions:
            decision.record(session.lake)

    if breaks and not session.as_json:
        print_breaks(breaks)
        say()
    decide(session, what, record, {"decisions": decisions}, yes=yes, dry_run=dry_run)
