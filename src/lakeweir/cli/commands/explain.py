"""The `weir explain` command, which splits a check's difference by cause."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Annotated

import typer

from lakeweir.cli.app import command
from lakeweir.cli.options import Day
from lakeweir.cli.output import Figure, count, figure, print_json, print_table, say, signed
from lakeweir.cli.session import Session
from lakeweir.core.errors import NothingBuiltError

if TYPE_CHECKING:
    from lakeweir.reconcile.explain import Split


@command("explain")
def explain(
    session: Session,
    check: Annotated[str, typer.Argument(help="The check, entity, model or rung to explain.")],
    day: Day = None,
    limit: Annotated[int, typer.Option(min=1, help="How many items to show for each cause.")] = 3,
) -> None:
    """Split a check's difference by cause, down to key, file and row."""
    from lakeweir.reconcile.explain import Explanation, explain_checks, select_checks

    health = session.health()
    if health.current_state.run_id is None:
        raise NothingBuiltError
    results = select_checks(health.ladder, check, session.loaded.business_checks)
    with session.reader() as warehouse:
        given = session.loaded, session.lake, warehouse, health.current_state.models, results
        splits = tuple(explain_checks(*given, day=session.day(day), limit=limit))
    explanation = Explanation(splits=splits, first_failing_rung=health.first_failing_rung)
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


def _print_split(split: Split) -> None:
    say(f"{split.check_name} ({split.rung}): {split.status}", bold=True)
    if split.difference is not None:
        _print_shares(split, split.difference)
    for remark in split.remarks:
        say(remark)
    say()


def _print_shares(split: Split, difference: Decimal) -> None:
    sides = f"{split.left_name} {figure(split.left)}   {split.right_name} {figure(split.right)}"
    say(f"{sides}   difference {signed(difference)} {split.currency or ''}".rstrip())
    rows: list[tuple[Figure, str]] = []
    for share in split.shares:
        rows.append((signed(share.amount), f"{share.cause}, {count(share.count, 'item')}"))
        for item in share.items:
            note = f": {item.note}" if item.note else ""
            rows.append((Figure(), f"  {signed(item.amount)}  {item.key}{note}"))
            rows += [(Figure(), f"      {at}") for at in _few(item.places) if at != item.key]
    print_table(["", ""], [*rows, (figure(split.unexplained), "unexplained")], indent=2)


def _few(places: Sequence[str]) -> list[str]:
    """Shorten a list of file locations to its first two and its last, so that both sides show."""
    if len(places) <= 4:
        return list(places)
    return [*places[:2], f"... {len(places) - 3:,} more, which --json lists", places[-1]]
