"""`weir explain` and `weir break`."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Annotated

import typer

from lakeweir.cli.app import command, subcommands
from lakeweir.cli.options import By, DryRun, Reason, Yes
from lakeweir.cli.output import Figure, complain, count, figure, print_json, print_table, say
from lakeweir.cli.session import Session
from lakeweir.errors import UsageError, suggest
from lakeweir.ports import Row

if TYPE_CHECKING:
    from lakeweir.explain.explanation import Split
    from lakeweir.reconcile.decisions import BreakDecision

group = subcommands("break", "Inspect differences between systems, and decide about them.")
Day = Annotated[str | None, typer.Option(metavar="DATE", help="Only this business day.")]
Keys = Annotated[list[str], typer.Argument(metavar="KEY...")]


@command("explain")
def explain(
    session: Session,
    check: Annotated[str, typer.Argument(help="A check, or an entity, a model or a rung.")],
    day: Day = None,
    limit: Annotated[int, typer.Option(min=1, help="Items to show for each cause.")] = 3,
) -> None:
    """Split a check's difference by cause, down to key, file and row."""
    from lakeweir.explain.explanation import Explanation
    from lakeweir.explain.select import explain_checks, select_checks

    health = session.health()
    with session.reader() as warehouse:
        results, models = select_checks(health.ladder, check), health.standing.models
        splits = explain_checks(
            session.loaded,
            session.lake,
            warehouse,
            models,
            results,
            day=session.day(day),
            limit=limit,
        )
        explanation = Explanation(
            splits=tuple(splits), first_failing_rung=health.first_failing_rung
        )
    if session.as_json:
        print_json(explanation)
        return
    for split in explanation.splits:
        _print_split(split)
    if not explanation.splits:
        say(f"{check} has no lines on {day}.")
    if explanation.first_failing_rung:
        say(f"The first rung that fails is {explanation.first_failing_rung}.", bold=True)
    if explanation.look_first_at != explanation.first_failing_rung:
        say(f"Look first at {explanation.look_first_at}.", bold=True)


@command("list", group)
def list_breaks(
    session: Session,
    check: Annotated[str | None, typer.Argument()] = None,
    cause: Annotated[str | None, typer.Option(help="Only with this cause.")] = None,
    day: Day = None,
    limit: Annotated[int | None, typer.Option(min=1, help="[default: 50; all with --json]")] = None,
) -> None:
    """List open breaks, oldest first, and then those that are not due yet."""
    from lakeweir.reconcile.breaks import open_breaks

    filters = {
        "check_name": check and _known(session, check),
        "cause": cause and cause.upper(),
        "business_day": session.day(day),
    }
    shown = limit or (None if session.as_json else 50)
    with session.reader() as warehouse:
        rows = open_breaks(warehouse, filters, limit=shown and shown + 1)
    for result in session.health().ladder:
        is_asked = result.rung == "business" and check in (None, result.check_name)
        if is_asked and result.status == "NOT_CHECKED":
            complain(f"{result.check_name} was not checked, so it lists nothing: {result.detail}")
    if session.as_json:
        print_json(rows[:shown])
        return
    _print_breaks(rows[:shown])
    if shown and len(rows) > shown:
        say(
            f"Only the first {shown:,}. Raise --limit, or query ops.reconciliation_breaks.",
            "yellow",
        )


@command("match", group)
def match(
    session: Session,
    check: str,
    keys: Keys,
    reason: Reason,
    by: By = None,
    yes: Yes = False,
    dry_run: DryRun = False,
) -> None:
    """Treat items that no key joins as one. Any difference stays open, under the first key."""
    from lakeweir.reconcile.breaks import named_breaks, require_matchable
    from lakeweir.reconcile.decisions import BreakDecision

    why, who, when = session.signature(reason, by)
    with session.reader() as warehouse:
        breaks = named_breaks(warehouse, _known(session, check), keys)
    require_matchable(breaks)
    decision = BreakDecision(
        action="match", check=check, keys=tuple(keys), reason=why, decided_by=who, decided_at=when
    )
    left = f"{sum(row['amount'] for row in breaks):,f} {breaks[0]['currency']}"
    what = f"match {count(len(breaks), 'item')}, which leaves {left}"
    _decide(session, [decision], breaks, what, yes=yes, dry_run=dry_run)


@command("accept", group)
def accept(
    session: Session,
    check: str,
    keys: Keys,
    reason: Reason,
    by: By = None,
    yes: Yes = False,
    dry_run: DryRun = False,
) -> None:
    """Write off breaks. One whose amount changes later is open again."""
    from lakeweir.reconcile.breaks import named_breaks
    from lakeweir.reconcile.decisions import BreakDecision, WriteOff

    why, who, when = session.signature(reason, by)
    with session.reader() as warehouse:
        breaks = named_breaks(warehouse, _known(session, check), keys)
    decisions = [
        BreakDecision(
            action="accept",
            check=check,
            keys=(row["item_key"],),
            write_off=WriteOff(currency=row["currency"], amount=row["amount"]),
            reason=why,
            decided_by=who,
            decided_at=when,
        )
        for row in breaks
    ]
    what = f"write off {count(len(breaks), 'break')}"
    _decide(session, decisions, breaks, what, yes=yes, dry_run=dry_run)


def _decide(
    session: Session,
    decisions: Sequence[BreakDecision],
    breaks: list[Row],
    what: str,
    *,
    yes: bool,
    dry_run: bool,
) -> None:
    from lakeweir.reconcile.decisions import record_break_decision

    if not session.as_json:
        _print_breaks(breaks)
    if not dry_run:
        session.confirm(f"{what[0].upper()}{what[1:]}?", yes=yes)
        for decision in decisions:
            record_break_decision(session.lake, decision)
    if session.as_json:
        print_json({"recorded": not dry_run, "decisions": decisions})
    else:
        say(
            f"\nNot recorded: {what}." if dry_run else f"\nRecorded: {what}. `weir run` applies it."
        )


def _known(session: Session, check: str) -> str:
    if check not in (checks := session.loaded.business_checks):
        raise UsageError(f"No business check {check!r}; {suggest(check, checks)}")
    return check


def _print_breaks(rows: list[Row]) -> None:
    if not rows:
        say("No open breaks.")
        return
    print_table(
        ["Check", "Item", "Day", "Age", "Cause", "Amount", ""],
        (
            (
                *(row["check_name"], row["item_key"], row["business_day"], row["age_days"]),
                *(row["cause"], _signed(row["amount"]), row["currency"]),
            )
            for row in rows
        ),
    )


def _print_split(split: Split) -> None:
    say(f"{split.check_name} ({split.rung}): {split.status}", bold=True)
    sides = f"{split.left_name} {figure(split.left)}   {split.right_name} {figure(split.right)}"
    say(f"{sides}   difference {_signed(split.difference)} {split.currency or ''}".rstrip())
    rows: list[tuple[Figure, str]] = []
    for share in split.shares:
        rows.append((_signed(share.amount), f"{share.cause}, {count(share.count, 'item')}"))
        for item in share.items:
            note = f": {item.note}" if item.note else ""
            rows.append((Figure(), f"  {_signed(item.amount)}  {item.key}{note}"))
            rows += [(Figure(), f"      {at}") for at in _few(item.places) if at != item.key]
    print_table(["", ""], [*rows, (figure(split.unexplained), "unexplained")], indent=2)
    for remark in split.remarks:
        say(remark)
    say()


def _few(places: Sequence[str]) -> list[str]:
    """From both ends, since our lines come first and theirs last."""
    if len(places) <= 4:
        return list(places)
    return [*places[:2], f"... {len(places) - 3:,} more, which --json lists", places[-1]]


def _signed(amount: Decimal) -> Figure:
    return Figure(f"{amount:+,f}" if amount else f"{abs(amount):f}")
