"""`weir break suggest`, which proposes matches and can record the sure ones."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from lakeweir.cli.app import command
from lakeweir.cli.breaks.deciding import group
from lakeweir.cli.options import DECIDING, Limit
from lakeweir.cli.output import count, print_json, print_table, say, say_truncated, signed
from lakeweir.cli.session import Session, what_follows
from lakeweir.core.errors import UsageError

if TYPE_CHECKING:
    from lakeweir.reconcile.suggest import Suggestion


@command("suggest", group, takes=DECIDING)
def suggest(
    session: Session,
    check: Annotated[str | None, typer.Argument(help="Take only this business check.")] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Record the sure matches.")] = False,
    reason: Annotated[
        str | None,
        typer.Option(help="Why you apply them, for the record.  [default: the evidence]"),
    ] = None,
    limit: Limit = None,
) -> None:
    """Suggest matches from amounts, dates, references and names, and say why."""
    from lakeweir.app.session import read_breaks
    from lakeweir.reconcile.suggest import suggest_matches

    if reason is not None and not apply:
        raise UsageError("--reason is for the decisions that --apply records. Add --apply.")
    if limit and apply:
        raise UsageError("--apply lists and records all sure matches. Leave --limit out.")
    found = suggest_matches(read_breaks(session, check), session.loaded.business_checks)
    sure = [each for each in found if each.sure]
    if apply:
        _apply(session, sure, reason)
    elif session.as_json:
        print_json([_document(each) for each in found[:limit]])
    elif found:
        _print(found[: (shown := limit or 50)])
        if len(found) > shown:
            say_truncated(shown, "Raise --limit.")
        advice = " Add --apply to record the sure ones." if sure else ""
        say(f"{count(len(found), 'suggestion')}, {len(sure):,} sure. Nothing was matched.{advice}")
    else:
        say("No matches to suggest.")


def _apply(session: Session, sure: list[Suggestion], reason: str | None) -> None:
    from lakeweir.core.decisions import record_all
    from lakeweir.reconcile.matching import match

    signature = session.signature("Suggested as sure." if reason is None else reason)
    checks = session.loaded.business_checks
    decisions = [
        match(
            each.items,
            checks[each.items[0].check_name],
            signature if reason else signature.changed(reason=f"{signature.reason} {each.why}"),
        )
        for each in sure
    ]
    document = {"decisions": decisions, "suggestions": [_document(each) for each in sure]}
    if sure:
        if not session.as_json:
            _print(sure)
        what = f"apply {count(len(sure), 'sure match', 'sure matches')}"
        session.decide(
            what, lambda: record_all(session.lake, decisions), document, what_follows(decisions)
        )
    elif session.as_json:
        print_json({"recorded": False, **document})
    else:
        say("No suggestion is sure, so nothing was recorded.")


def _document(suggestion: Suggestion) -> dict[str, object]:
    items = suggestion.items
    return {
        "check": items[0].check_name,
        "keys": suggestion.keys,
        "why": suggestion.why,
        "sure": suggestion.sure,
        "amounts": [each.amount for each in items],
        "difference": suggestion.difference,
        "currency": items[0].currency,
        "counterparty": next((each.counterparty for each in items if each.counterparty), None),
    }


def _print(suggestions: list[Suggestion]) -> None:
    for suggestion in suggestions:
        verdict, colour = ("Sure", "green") if suggestion.sure else ("Not sure", "yellow")
        say(f"{verdict}, in {suggestion.items[0].check_name}: {suggestion.why}", colour)
        rows = (
            (
                *(each.item_key, each.business_day, signed(each.amount), each.currency),
                "; ".join(dict.fromkeys(t for line in each.lines for t in line.shown.values())),
            )
            for each in suggestion.items
        )
        print_table(["Item", "Day", "Amount", "", "Details"], rows, indent=2)
        say()
