"""The `weir break` commands, which list, match and write off differences between systems."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from lakeweir.cli.app import command, subcommands
from lakeweir.cli.options import DECIDING, Day, Limit, Reason
from lakeweir.cli.output import complain, count, print_json, print_table, say, say_truncated, signed
from lakeweir.cli.session import Session
from lakeweir.core.causes import Cause
from lakeweir.core.errors import UsageError, suggest
from lakeweir.core.ports import Row

if TYPE_CHECKING:
    from lakeweir.reconcile.matching import BreakDecision

group = subcommands("break", "List the differences between systems, and match or write them off.")
Counterparty = Annotated[str | None, typer.Option(help="Take only this counterparty's items.")]
Check = Annotated[str, typer.Argument(help="The name of a business check.")]
_KEYS = "The items' keys, as `weir break list` shows them."
Keys = Annotated[list[str], typer.Argument(metavar="KEY...", help=_KEYS)]


@command("list", group)
def list_breaks(
    session: Session,
    check: Annotated[str | None, typer.Argument(help="List only this business check.")] = None,
    cause: Annotated[str | None, typer.Option(help="List only breaks with this cause.")] = None,
    day: Day = None,
    counterparty: Counterparty = None,
    limit: Limit = None,
) -> None:
    """List open breaks, oldest first, and then those that are not due yet."""
    from lakeweir.reconcile.matching import open_breaks, read_applied, unchecked, unused_of

    filters = {
        "check_name": check and _known_check(session, check),
        "cause": cause and cause.upper(),
        "business_day": session.day(day),
        "counterparty": counterparty,
    }
    shown = limit or (None if session.as_json else 50)
    with session.reader() as warehouse:
        rows = open_breaks(warehouse, filters, limit=shown and shown + 1)
    if cause and not rows:
        _require_cause(session, check, cause)
    skipped = unchecked(session.health().ladder, [check] if check else [])
    for name, why in skipped.items():
        complain(f"{name} was not checked, so it lists nothing: {why}")
    for each in unused_of(read_applied(session.lake)):
        if check in (None, each.check):
            complain(f"{_describe(each)} no longer applies. `weir break withdraw` takes it back.")
    if session.as_json:
        print_json(rows[:shown])
        return
    if rows:
        _print_breaks(rows[:shown])
    elif check not in skipped:
        say("No open breaks in the checks that ran." if skipped else "No open breaks.")
    if shown and len(rows) > shown:
        say_truncated(shown, "Raise --limit, or query ops.reconciliation_breaks.")


@command("match", group, takes=DECIDING)
def match(
    session: Session, check: Check, keys: Keys, reason: Reason, counterparty: Counterparty = None
) -> None:
    """Match items that no key joins. Any difference stays open, under the first key."""
    from lakeweir.reconcile.matching import BreakDecision, places_of, require_matchable

    why, who, when = session.signature(reason)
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
    _decide(session, [decision], breaks, what)


@command("accept", group, takes=DECIDING)
def accept(
    session: Session, check: Check, keys: Keys, reason: Reason, counterparty: Counterparty = None
) -> None:
    """Write off breaks. A break opens again if its amount changes later."""
    from lakeweir.reconcile.matching import BreakDecision, WriteOff, places_of

    why, who, when = session.signature(reason)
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
    _decide(session, decisions, breaks, what)


@command("withdraw", group, takes=DECIDING)
def withdraw(
    session: Session,
    check: Check,
    reason: Reason,
    keys: Annotated[list[str] | None, typer.Argument(metavar="[KEY]...", help=_KEYS)] = None,
    every: Annotated[bool, typer.Option("--all", help="Withdraw all of its decisions.")] = False,
    counterparty: Counterparty = None,
) -> None:
    """Withdraw the matches and write-offs that name these items."""
    from lakeweir.reconcile.matching import BreakDecision, counted_once, named_decisions

    why, who, when = session.signature(reason)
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
        say(_describe(each))
    what = f"withdraw {count(len(counted_once(named)), 'decision')}"
    _decide(session, [decision], [], what)


def _named(session: Session, check: str, keys: list[str], counterparty: str | None) -> list[Row]:
    from lakeweir.reconcile.matching import named_breaks, unchecked

    if skipped := unchecked(session.health().ladder, [_known_check(session, check)]):
        raise UsageError(f"{check} was not checked, so its breaks are not known: {skipped[check]}")
    with session.reader() as warehouse:
        return named_breaks(warehouse, check, keys, counterparty)


def _decide(session: Session, decisions: list[BreakDecision], breaks: list[Row], what: str) -> None:
    def record() -> None:
        for decision in decisions:
            decision.record(session.lake)

    if breaks and not session.as_json:
        _print_breaks(breaks)
        say()
    session.decide(what, record, {"decisions": decisions})


def _describe(decision: BreakDecision) -> str:
    write_off = decision.write_off
    what = f"write-off of {write_off.amount:,f} for" if write_off else "match of"
    keys, day = " + ".join(map(repr, decision.keys)), f"{decision.decided_at:%Y-%m-%d}"
    return f"In {decision.check}, the {what} {keys} ({decision.decided_by}, {day})"


def _require_cause(session: Session, check: str | None, cause: str) -> None:
    from lakeweir.reconcile.matching import GENERAL_CAUSES

    checks = session.loaded.business_checks
    causes = GENERAL_CAUSES.union(*(checks[n].causes.names for n in checks if check in (None, n)))
    if cause.upper() not in causes:
        raise UsageError(f"No cause {cause!r}; {suggest(cause, causes)}")


def _known_check(session: Session, check: str) -> str:
    if check not in (checks := session.loaded.business_checks):
        raise UsageError(f"No business check {check!r}; {suggest(check, checks)}")
    return check


def _print_breaks(rows: list[Row]) -> None:
    where = ["File and row"] if any(row.get("place") for row in rows) else []
    print_table(
        ["Check", "Item", "Counterparty", "Day", "Age", "Cause", "Amount", "", *where],
        (
            (
                *(row["check_name"], row["item_key"], row["counterparty"], row["business_day"]),
                *(row["age_days"], row["cause"], signed(row["amount"]), row["currency"]),
                *(row["place"] for _ in where),
            )
            for row in rows
        ),
    )
