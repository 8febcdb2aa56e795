"""Prints a close, its bridge, and the list of periods."""

from collections.abc import Callable, Sequence

from lakeweir.cli.output import count, figure, print_table, say, signed
from lakeweir.core.escaping import escape
from lakeweir.periods import (
    ROWS,
    Acknowledgement,
    Bridged,
    Change,
    ChangedRow,
    Close,
    ClosedPeriod,
    Part,
)
from lakeweir.pipeline.closing import Closed
from lakeweir.project.values.numbers import exact_sum
from lakeweir.reconcile.queries import grouped

_MOST_ITEMS = 20


def print_closed(closed: Closed, advice: Callable[[str], str]) -> None:
    close, items = closed.close, count(len(closed.close.open_items), "open item")
    if closed.outcome == "refused":
        say(f"{close.period} is not closed. It has {items}:", "red", bold=True)
        _print_open_items(close)
        anyway = f"`weir close {close.period} --with-open-items --reason TEXT`"
        say(advice(f"\nSettle them, or record them with {anyway}."))
        return
    if closed.outcome == "unchanged":
        say(f"{close.period} is closed already, as {close.name}, and nothing has changed since.")
        return
    _print_figures(close)
    if closed.without_period:
        names = ", ".join(closed.without_period)
        say(f"No date puts each row of these in one month: {names}.", "yellow")
        say("To give one figures, name its date or month with `period: COLUMN` in its `meta`.")
    _print_breaks(closed)
    if close.open_items:
        say(f"\nWith {items}:", "yellow")
        _print_open_items(close)
    if closed.outcome == "tried":
        say(f"\nNot recorded: {close.period} would close as {close.name}.")
        return
    deliveries = count(close.deliveries, "delivery", "deliveries")
    say(f"\nClosed {close.period} as {close.name}, from {deliveries}.", "green", bold=True)
    say(advice(f"`weir export --as-reported {close.period}` writes the evidence for an auditor."))


def print_bridge(
    close: Close, figures: Sequence[Bridged], known: Acknowledgement | None, news: Sequence[Change]
) -> None:
    say(f"{close.name} was closed by {escape(close.decided_by)} on {close.decided_at:%Y-%m-%d}.")
    if known:
        by = f"{escape(known.decided_by)}'s acknowledgement on {known.decided_at:%Y-%m-%d}"
        say(f"\nNew since {by}:" if news else f"No figure has moved since {by}.", bold=bool(news))
        for change in news:
            say(f"  {escape(change.since('acknowledged'))}.")
        if news:
            say("\nEverything since the close:", bold=True)
    changed = [each for each in figures if each.parts]
    if len({each.table for each in changed}) > 1:
        say()
        print_table(
            ["Table", "Figure", "", "Reported", "Change", "Now"],
            (
                (*e.name, figure(e.reported), "", "no longer reported")
                if e.gone
                else (*e.name, figure(e.reported), signed(e.difference), figure(e.now))
                for e in changed
            ),
        )
    for each in changed:
        say()
        say(escape(f"{each.table} {each.column} {each.currency or ''}".rstrip()), bold=True)
        if each.gone:
            causes = ", ".join(part.cause for part in each.parts)
            was = f"It was reported as {figure(each.reported)}"
            say(f"  {was}. The {each.gone} is no longer reported ({causes}).")
            continue
        is_money = each.column != ROWS
        parts = (
            (p.cause, signed(p.amount), count(p.count, "row") * bool(p.count and is_money))
            for p in each.parts
        )
        lines = [("as reported", figure(each.reported), ""), *parts, ("now", figure(each.now), "")]
        print_table(["", "", ""], lines, indent=2)
        if is_money or all(o.column == ROWS for o in changed if o.table == each.table):
            _print_rows(each.parts)
    same = len(figures) - len(changed)
    if not changed:
        say(f"Nothing has changed: {count(same, 'figure')}, each as it was reported.", "green")
    elif same:
        say(f"\nAs reported: {count(same, 'other figure')}.")


def print_periods(periods: Sequence[tuple[str, ClosedPeriod | None]]) -> None:
    rows = []
    for month, closed in periods:
        if closed is None:
            rows.append((month, "open", *[""] * 5))
        for close in reversed(closed.versions) if closed else ():
            is_latest = closed is not None and close is closed.close
            changes = closed.restatement.changes if closed and closed.restatement else ()
            notes = (
                count(len(close.open_items), "open item") * bool(close.open_items),
                count(len(changes), "changed figure") * bool(changes and is_latest),
            )
            state = closed.state if closed and is_latest else "replaced"
            when = f"{close.decided_at:%Y-%m-%d %H:%M}"
            said = close.decided_by, close.reason, ", ".join(filter(None, notes))
            rows.append((month, state, f"v{close.version}", when, *said))
    print_table(["Period", "State", "Version", "Closed (UTC)", "By", "Reason", ""], rows)


def _print_figures(close: Close) -> None:
    by_table, rows = grouped(close.figures, lambda each: each.table), list[Sequence[object]]()
    for table in close.columns:
        first = table, close.dated_by[table]
        if table not in by_table:
            rows.append((*first, ROWS, figure(0), ""))
        for at, each in enumerate(by_table.get(table, ())):
            rows.append(
                (*(("", "") if at else first), each.column, figure(each.amount), each.currency)
            )
    print_table(["Table", "Dated by", "Figure", close.period, ""], rows)
    for table, number in close.undated.items():
        empty = f"{count(number, 'row')} with no {close.dated_by[table]}"
        say(f"In no period: {table} has {empty}.", "yellow")
    if whole := [table for table, date in close.dated_by.items() if date is None]:
        say(f"Kept whole, with no figures: {', '.join(whole)}.")


def _print_breaks(closed: Closed) -> None:
    by_check = grouped(closed.close.breaks, lambda each: (each.check_name, each.currency))
    rows = [
        (
            *(check, sum(each.breaks for each in own), sum(b.breaks for b in own if b.is_due)),
            *(figure(exact_sum(each.amount for each in own)), currency),
            max(each.age_days or 0 for each in own),
        )
        for (check, currency), own in by_check.items()
    ]
    if rows:
        say()
        print_table(["Open at the end", "Breaks", "Overdue", "Amount", "", "Oldest (days)"], rows)
    for check, currency in closed.settled_since:
        name = escape(f"{check} {currency or ''}".rstrip())
        say(f"{name}: what was overdue has been settled since, so it does not stop the close.")


def _print_open_items(close: Close) -> None:
    shown = close.open_items[:_MOST_ITEMS]
    for number, item in enumerate(shown, start=1):
        say(f"{number:>3}. {escape(item.subject)} ({item.cause})")
        is_last_alike = number == len(shown) or shown[number].next_step != item.next_step
        for line in filter(None, (item.detail, item.next_step * is_last_alike)):
            say(f"     {escape(line)}")
    if more := len(close.open_items[_MOST_ITEMS:]):
        say(f"     ... and {more:,} more; --json lists them all.")


def _print_rows(parts: Sequence[Part]) -> None:
    rows = [
        (
            *(part.cause, row.key, figure(row.reported), figure(row.now)),
            _way(row),
        )
        for part in parts
        for row in part.rows
    ]
    if rows:
        say()
        print_table(["Cause", "Key", "Reported", "Now", "From"], rows, indent=4)
    rates = ((row.reported_rate, row.now_rate) for part in parts for row in part.rows)
    for was, now in dict.fromkeys((str(was), str(now)) for was, now in rates if was):
        say(escape(f"    Rate {was} -> {now}"))
    if more := sum(part.count - len(part.rows) for part in parts):
        say(f"    ... and {more:,} more. Raise --limit.")


def _way(row: ChangedRow) -> str:
    places = row.reported_from, row.now_from, row.dropped_by and f"not in {row.dropped_by}"
    return " -> ".join(dict.fromkeys(str(place) for place in places if place))
