"""The `weir decision` commands, which list, show, undo and approve decisions of every kind."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from lakeweir.cli.app import command, subcommands
from lakeweir.cli.options import DECIDING, Limit, Reason
from lakeweir.cli.output import count, print_json, print_table, say
from lakeweir.cli.session import SHORT_ID, Session

if TYPE_CHECKING:
    from lakeweir.pipeline.decisions import AnyDecision, Listed

group = subcommands("decision", "List what people have decided, and undo or approve it.")
_ID = "A decision's id, or its first characters."
Ids = Annotated[list[str], typer.Argument(metavar="ID...", help=_ID)]


@command("list", group)
def list_decisions(
    session: Session,
    waiting: Annotated[
        bool, typer.Option("--waiting", help="List only those that wait for approval.")
    ] = False,
    limit: Limit = None,
) -> None:
    """List the latest decisions of every kind, oldest first."""
    from lakeweir.pipeline.decisions import read_decisions

    found = [e for e in read_decisions(session.lake) if e.state == "waiting" or not waiting]
    shown = found[-(limit or (len(found) if session.as_json else 50)) :]
    if session.as_json:
        print_json([_document(each) for each in shown])
    elif not shown:
        say("No decision waits for approval." if waiting else "No decisions.")
    else:
        _print_decisions(shown)
        if len(found) > len(shown):
            say(
                f"Only the last {len(shown):,} of {len(found):,} are shown. Raise --limit.",
                "yellow",
            )


@command("show", group)
def show(session: Session, id_: Annotated[str, typer.Argument(metavar="ID", help=_ID)]) -> None:
    """Show what a decision says, who took it and why, and who approved or undid it."""
    from lakeweir.pipeline.decisions import find_decisions, kind_of, named_by, read_decisions

    (found,) = find_decisions(read_decisions(session.lake), [id_])
    if session.as_json:
        print_json(_document(found))
        return
    decision = found.decision
    say(f"{found.kind.capitalize()} {decision.id}: {found.state}", bold=True)
    say(decision.subject)
    if named := named_by(decision):
        say(f"It is about {', '.join(named)}.")
    if details := decision.details:
        say()
        print_table(["", ""], details, indent=2)
    say()
    print_table(
        ["When (UTC)", "Id", "What", "By", "Reason"],
        (
            (
                *(f"{each.decided_at:%Y-%m-%d %H:%M:%S}", each.id[:SHORT_ID], kind_of(each)),
                *(_who(each), each.reason),
            )
            for each in (decision, *found.later)
        ),
    )


@command("undo", group, takes=DECIDING)
def undo(session: Session, ids: Ids, reason: Reason) -> None:
    """Undo decisions. The undo is a new record, and the decision stays in the list."""
    from lakeweir.pipeline.decisions import Undo, find_decisions, read_decisions

    signature, listed = session.signature(reason), read_decisions(session.lake)
    plan = Undo.of(listed, find_decisions(listed, ids), signature)
    _announce(session, plan.undone)
    session.decide(
        f"undo {count(len(plan.undone), 'decision')}",
        lambda: plan.carry_out(session.landing, session.lake),
        {"decisions": plan.records},
    )


@command("approve", group, takes=DECIDING)
def approve(session: Session, ids: Ids, reason: Reason = "approved") -> None:
    """Approve matches and write-offs that someone else decided."""
    from lakeweir.core.decisions import record_all
    from lakeweir.pipeline.decisions import approvals, find_decisions, read_decisions

    signature = session.signature(reason)
    named = find_decisions(read_decisions(session.lake), ids)
    records = approvals(named, signature)
    _announce(session, named)
    what = f"approve {count(len(named), 'decision')}"
    session.decide(what, lambda: record_all(session.lake, records), {"decisions": records})


def _announce(session: Session, decisions: list[Listed]) -> None:
    if not session.as_json:
        _print_decisions(decisions)
        say()


def _print_decisions(decisions: list[Listed]) -> None:
    print_table(
        ["Id", "When (UTC)", "Kind", "State", "By", "About", "Reason"],
        (
            (
                *(d.id[:SHORT_ID], f"{d.decided_at:%Y-%m-%d %H:%M}", each.kind, each.state),
                *(d.decided_by, d.subject, d.reason),
            )
            for each in decisions
            for d in [each.decision]
        ),
    )


def _who(decision: AnyDecision) -> str:
    if decision.object_id:
        return f"{decision.decided_by} (signed in to Azure)"
    is_typed = decision.login not in (None, decision.decided_by)
    return decision.decided_by + f" (as typed under the login {decision.login})" * is_typed


def _document(listed: Listed) -> dict[str, object]:
    decision = listed.decision
    summary = {"id": decision.id, "kind": listed.kind, "state": listed.state}
    return summary | {"about": decision.subject, **decision.model_dump(), "later": listed.later}
