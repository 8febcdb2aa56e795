"""The `weir close`, `weir changes` and `weir period` commands, for the month end."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from lakeweir.app.session import now
from lakeweir.cli.app import command, subcommands
from lakeweir.cli.options import DECIDING, Reason
from lakeweir.cli.output import count, print_json, say
from lakeweir.cli.session import Session
from lakeweir.core.errors import UsageError, suggest

if TYPE_CHECKING:
    from lakeweir.periods import ClosedPeriod

group = subcommands("period", "List the closed periods, and acknowledge a change to one.")
_MONTH = "A month, such as 2026-01."


@command("close", takes=DECIDING)
def close(
    session: Session,
    period: Annotated[str, typer.Argument(help=_MONTH)],
    with_open_items: Annotated[
        bool, typer.Option("--with-open-items", help="Close it anyway, and record what is open.")
    ] = False,
    reason: Annotated[str | None, typer.Option(help="Why you close it, for the record.")] = None,
) -> int:
    """Check a month afresh, and keep its figures and rows as they are reported."""
    from lakeweir.cli.render import periods as render
    from lakeweir.periods import Period
    from lakeweir.pipeline.closing import Closing

    month, zone = Period.parse(period), session.loaded.settings.timezone
    if month.end(zone) > now():
        raise UsageError(f"{month} has not ended yet in {zone}, so it cannot be closed.")
    if with_open_items and reason is None:
        raise UsageError("--with-open-items needs --reason: why the period closes as it is.")
    signature = session.signature("month end" if reason is None else reason)
    if session.dry_run and not session.is_local:
        return session.print_not_started(session.describe_run(f"close {month}"))
    asked = {"with_open_items": with_open_items, "dry_run": session.dry_run}
    closed = session.runner.close(Closing(period=month, signature=signature, **asked))
    is_refused = closed.outcome == "refused"
    if session.as_json:
        print_json({"ok": not is_refused, "outcome": closed.outcome, **closed.close.model_dump()})
    else:
        render.print_closed(closed, session.advice)
    return is_refused


@command("changes")
def changes(
    session: Session,
    period: Annotated[str, typer.Argument(help="A closed month, or a version such as 2026-01-v1.")],
    limit: Annotated[int, typer.Option(min=1, help="The most rows to list for each cause.")] = 5,
    table: Annotated[str | None, typer.Option(help="Explain only this table's figures.")] = None,
) -> None:
    """Explain how a closed month's figures have changed since they were reported."""
    from lakeweir.cli.render import periods as render
    from lakeweir.periods import (
        Acknowledgement,
        Change,
        bridge_of,
        find_close,
        last_acknowledgement,
    )

    closed = find_close(session.lake, period)
    only = [t for t in closed.columns if not table or table.lower() in (t, t.partition(".")[2])]
    if table and not only:
        raise UsageError(f"{closed.name} reports no {table!r}; {suggest(table, closed.columns)}")
    with session.reader() as warehouse:
        figures = bridge_of(closed, session.lake, warehouse, limit, only)
    given = Acknowledgement.read_all(session.lake)
    known = last_acknowledgement(given, closed.period, closed.version)
    plain = (Change(**each.model_dump(exclude={"parts"})) for each in figures)
    news = [each for each in (known.news_in(plain) if known else ()) if each.table in only]
    stale = _note_if_stale(session)
    if session.as_json:
        more = {"since_acknowledged": news if known else None, "stale": stale}
        print_json({"period": closed.period, "version": closed.version, "figures": figures} | more)
    else:
        render.print_bridge(closed, figures, known, news)


@command("list", group)
def list_periods(session: Session) -> None:
    """Show each month's state, from the first that was closed. It starts no compute."""
    from lakeweir.cli.render import periods as render
    from lakeweir.periods import Period

    closed = {each.close.period: each for each in _closed(session)}
    months = list(Period(min(closed)).until(max(closed))) if closed else []
    if session.as_json:
        print_json([_document(month, closed.get(month)) for month in months])
    elif months:
        render.print_periods([(month, closed.get(month)) for month in months])
        _note_if_stale(session)
    else:
        say(session.advice("No period is closed. `weir close MONTH` closes one."))


@command("acknowledge", group, takes=DECIDING)
def acknowledge(
    session: Session,
    periods: Annotated[list[str], typer.Argument(metavar="PERIOD...", help=_MONTH)],
    reason: Reason,
) -> None:
    """Record that you know how closed months have changed. What was reported stays as it is."""
    from lakeweir.core.decisions import record_all
    from lakeweir.periods import Acknowledgement, find_close

    signature = session.signature(reason)
    asked, records = [find_close(session.lake, each) for each in periods], []
    named = {each.period for each in asked}
    for each in (each for each in _closed(session) if each.close.period in named):
        for old in (c for c in asked if c.period == each.close.period and c != each.close):
            raise UsageError(
                f"{old.name} has been replaced by {each.close.name}. "
                "Only a change to the latest version can be acknowledged."
            )
        if each.restatement is None:
            raise UsageError(f"{each.close.period} is as it was reported, as of the last run.")
        if each.acknowledgement:
            by = each.acknowledgement.decided_by
            raise UsageError(f"{by} has acknowledged the change to {each.close.period} already.")
        records.append(Acknowledgement(**dict(signature), restatement=each.restatement))
        for change in () if session.as_json else each.restatement.changes:
            say(f"{each.close.period}: {change}")
    changed = count(sum(len(each.restatement.changes) for each in records), "changed figure")
    session.decide(
        f"acknowledge {changed} of {', '.join(sorted(named))}",
        lambda: record_all(session.lake, records),
        {"decisions": records},
        "A further change will need another.",
    )


def _note_if_stale(session: Session) -> list[str]:
    """Say if today's figures may be out of date, and return the tables that did not build."""
    from lakeweir.pipeline.state import read_current_state

    session.note_if_behind()
    state = read_current_state(session.lake)
    stale = [step.step for step in state.unbuilt]
    if stale or state.error:
        why = f"did not build {', '.join(stale)}" if stale else "did not finish"
        said = f"The last run {why}, so these figures may lack changes. See `weir status`."
        session.note(session.advice(said))
    return stale


def _closed(session: Session) -> list[ClosedPeriod]:
    from lakeweir.periods import closed_periods
    from lakeweir.pipeline.state import read_current_state

    return closed_periods(session.lake, read_current_state(session.lake).restated)


def _document(month: str, closed: ClosedPeriod | None) -> dict[str, object]:
    if closed is None:
        return {"period": month, "state": "open", "version": None, "versions": [], "changes": []}
    shown = {"version", "decided_by", "decided_at", "reason", "release", "open_items"}
    return {
        "period": month,
        "state": closed.state,
        "version": closed.close.version,
        "versions": [each.model_dump(include=shown) for each in closed.versions],
        "changes": closed.restatement.changes if closed.restatement else [],
        "acknowledgement": closed.acknowledgement,
    }
