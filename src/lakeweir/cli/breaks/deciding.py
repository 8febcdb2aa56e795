"""The `weir break` commands, which list, match and write off differences between systems."""

from __future__ import annotations

import re
from contextlib import suppress
from decimal import Decimal
from typing import TYPE_CHECKING, Annotated

import typer

from lakeweir.cli.app import command, subcommands
from lakeweir.cli.options import DECIDING, Day, Limit, Reason
from lakeweir.cli.output import complain, count, print_json, print_table, say, say_truncated, signed
from lakeweir.cli.session import Session
from lakeweir.core.errors import UsageError, suggest
from lakeweir.core.ports import Warehouse

if TYPE_CHECKING:
    from lakeweir.reconcile.matching import Break, BreakDecision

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
        rows = _with_details(session, warehouse, rows)
    if cause and not rows:
        _require_cause(session, check, cause)
    skipped = unchecked(session.health().ladder, [check] if check else [])
    for name, why in skipped.items():
        complain(f"{name} was not checked, so it lists nothing: {why}")
    for each in unused_of(read_applied(session.lake)):
        if check in (None, each.check):
            complain(f"{_describe(each)} no longer applies. `weir break withdraw` takes it back.")
    if session.as_json:
        print_json([_document(each) for each in rows[:shown]])
        return
    if rows:
        _print_breaks(rows[:shown])
    elif check not in skipped:
        say("No open breaks in the checks that ran." if skipped else "No open breaks.")
    if shown and len(rows) > shown:
        say_truncated(shown, "Raise --limit, or query ops.reconciliation_breaks.")


@command("match", group, takes=DECIDING)
def match(
    session: Session,
    check: Check,
    keys: Keys,
    reason: Reason,
    counterparty: Counterparty = None,
    allocate: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=AMOUNT", help="Settle this much of an item. May be repeated."),
    ] = None,
) -> None:
    """Match items that no key joins. Our oldest are settled first, and any rest stays open."""
    from lakeweir.reconcile import matching

    signature = session.signature(reason)
    breaks = _named(session, check, keys, counterparty)
    parts = dict(map(_allocation, allocate or ()))
    decision = matching.match(breaks, session.loaded.business_checks[check], signature, parts)
    rest = zip(decision.keys, decision.rest or [sum(decision.amounts)], strict=False)
    left = [f"{amount:,f} {decision.currency} on {key}" for key, amount in rest if amount]
    nothing = f"{sum(decision.amounts):,f} {decision.currency}"
    what = f"match {count(len(breaks), 'item')}, which leaves {' and '.join(left) or nothing}"
    _decide(session, [decision], breaks, what)


def _allocation(text: str) -> tuple[str, Decimal]:
    key, _, amount = text.rpartition("=")
    if not re.fullmatch(r"\d+(\.\d+)?", amount := amount.strip()):
        raise UsageError(f"--allocate: expected a key and an amount, as in INV-7=12.50: {text!r}")
    return key.strip(), Decimal(amount)


@command("accept", group, takes=DECIDING)
def accept(
    session: Session, check: Check, keys: Keys, reason: Reason, counterparty: Counterparty = None
) -> None:
    """Write off breaks. A break opens again if its amount changes later."""
    from lakeweir.reconcile.matching import write_off

    signature = session.signature(reason)
    breaks = _named(session, check, keys, counterparty)
    declared = session.loaded.business_checks[check]
    decisions = [write_off(each, declared, signature) for each in breaks]
    for key in (each.item_key for each in breaks if not each.is_due):
        complain(f"{key} is not due yet. Written off, it will never show as overdue.")
    _decide(session, decisions, breaks, f"write off {count(len(breaks), 'break')}")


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
    from lakeweir.reconcile.matching import counted_once, named_decisions, withdrawal_of

    signature = session.signature(reason)
    if bool(keys) == every:
        raise UsageError("Give either the keys of some items, or --all.")
    checks = session.loaded.business_checks
    named = named_decisions(session.lake, checks, check, keys or (), counterparty)
    for each in () if session.as_json else counted_once(named):
        say(_describe(each))
    what = f"withdraw {count(len(counted_once(named)), 'decision')}"
    _decide(session, [withdrawal_of(named, signature)], [], what)


def _named(session: Session, check: str, keys: list[str], counterparty: str | None) -> list[Break]:
    from lakeweir.reconcile.matching import named_breaks, unchecked

    if skipped := unchecked(session.health().ladder, [_known_check(session, check)]):
        raise UsageError(f"{check} was not checked, so its breaks are not known: {skipped[check]}")
    with session.reader() as warehouse:
        return named_breaks(warehouse, check, keys, counterparty)


def _decide(
    session: Session, decisions: list[BreakDecision], breaks: list[Break], what: str
) -> None:
    if breaks and not session.as_json:
        _print_breaks(breaks)
        say()
    session.decide_breaks(what, decisions)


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


def _with_details(session: Session, warehouse: Warehouse, breaks: list[Break]) -> list[Break]:
    """Add pending decisions, and the lines of breaks whose checks have something to `show`."""
    from lakeweir.reconcile.matching import with_decisions, with_lines, with_notes

    with suppress(UsageError):  # The rules may be half edited.
        checks = session.loaded.business_checks
        breaks = with_decisions(breaks, session.lake, checks)
        breaks = with_notes(breaks, session.lake, checks)
        named = (checks[name] for name in {each.check_name for each in breaks} & checks.keys())
        if any(check.ours.show or check.theirs.show for check in named):
            models = session.health().current_state.models
            return with_lines(breaks, session.loaded, session.lake, warehouse, models)
    return breaks


def _document(item: Break) -> dict[str, object]:
    shown = [
        {"side": "ours" if line.is_ours else "theirs", "place": line.place, "show": line.shown}
        for line in item.lines
    ]
    return vars(item) | {"lines": shown}


def _print_breaks(breaks: list[Break]) -> None:
    details = [
        "; ".join(dict.fromkeys(text for line in each.lines for text in line.shown.values()))
        for each in breaks
    ]
    optional = {"Details": details, "File and row": [each.place or "" for each in breaks]}
    optional["Decided"] = [each.decided or "" for each in breaks]
    optional["Assignee"] = [each.assignee or "" for each in breaks]
    optional["Note"] = [each.user_note or "" for each in breaks]
    extra = {title: cells for title, cells in optional.items() if any(cells)}
    print_table(
        ["Check", "Item", "Counterparty", "Day", "Age", "Cause", "Amount", "", *extra],
        (
            (
                *(each.check_name, each.item_key, each.counterparty, each.business_day),
                *(each.age_days, each.cause, signed(each.amount), each.currency, *cells),
            )
            for each, *cells in zip(breaks, *extra.values(), strict=True)
        ),
    )
