"""`weir break list`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from lakeweir.cli.app import command, subcommands
from lakeweir.cli.options import Day
from lakeweir.cli.output import complain, print_json, print_table, say, signed
from lakeweir.cli.session import Session
from lakeweir.core.errors import UsageError, suggest
from lakeweir.core.ports import Row

if TYPE_CHECKING:
    from lakeweir.reconcile.matching.decisions import BreakDecision

group = subcommands("break", "Inspect differences between systems, and decide about them.")
Counterparty = Annotated[str | None, typer.Option(help="Only under this counterparty.")]


@command("list", group)
def list_breaks(
    session: Session,
    check: Annotated[str | None, typer.Argument()] = None,
    cause: Annotated[str | None, typer.Option(help="Only with this cause.")] = None,
    day: Day = None,
    counterparty: Counterparty = None,
    limit: Annotated[int | None, typer.Option(min=1, help="[default: 50; all with --json]")] = None,
) -> None:
    """List open breaks, oldest first, and then those that are not due yet."""
    from lakeweir.reconcile.matching.applied import read_applied, unused_of
    from lakeweir.reconcile.matching.breaks import open_breaks, unchecked

    filters = {
        "check_name": check and known_check(session, check),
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
            complain(f"{described(each)} no longer applies. `weir break withdraw` takes it back.")
    if session.as_json:
        print_json(rows[:shown])
        return
    if rows:
        print_breaks(rows[:shown])
    elif check not in skipped:
        say("No open breaks in the checks that ran." if skipped else "No open breaks.")
    if shown and len(rows) > shown:
        say(
            f"Only the first {shown:,}. Raise --limit, or query ops.reconciliation_breaks.",
            "yellow",
        )


def described(decision: BreakDecision) -> str:
    write_off = decision.write_off
    what = f"write-off of {write_off.amount:,f} for" if write_off else "match of"
    keys, day = " + ".join(map(repr, decision.keys)), f"{decision.decided_at:%Y-%m-%d}"
    return f"In {decision.check}, the {what} {keys} ({decision.decided_by}, {day})"


def _require_cause(session: Session, check: str | None, cause: str) -> None:
    from lakeweir.reconcile.matching.business import GENERAL_CAUSES

    checks = session.loaded.business_checks
    causes = GENERAL_CAUSES.union(*(checks[n].causes.names for n in checks if check in (None, n)))
    if cause.upper() not in causes:
        raise UsageError(f"No cause {cause!r}; {suggest(cause, causes)}")


def known_check(session: Session, check: str) -> str:
    if check not in (checks := session.loaded.business_checks):
        raise UsageError(f"No business check {check!r}; {suggest(check, checks)}")
    return check


def print_breaks(rows: list[Row]) -> None:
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
