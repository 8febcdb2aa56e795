"""Check an entity's bank statements against each other, for gaps, repeats and lost balances."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from lakeweir.core.causes import Cause
from lakeweir.core.records import Exact
from lakeweir.ingest.holds.profile import Findings, Listing, Profile, Statement
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.ledger.records import Accepted, SourceFile
from lakeweir.ingest.readers.table.labels import Role, role_of
from lakeweir.project.rules.entities import Entity
from lakeweir.project.values.numbers import exact_sum

_PAIR = {Role.OPENING, Role.CLOSING}


class Dated(NamedTuple):
    first: date
    last: date
    delivery: str
    file: str
    statement: Statement


def statement_gaps(entity: Entity, deliveries: Sequence[Accepted]) -> Findings:
    """Report each statement whose opening balance is not the previous closing balance."""
    yield from download_gaps(deliveries)
    for before, after in gaps([each for accepted in deliveries for each in _statements(accepted)]):
        # A declared `balance` finds gaps line by line, but a quiet day's statement has no lines.
        pair = before.statement, after.statement
        if not entity.balance or any(each.days and each.opening == each.closing for each in pair):
            yield after.delivery, _gap_between(before, after)


def _statements(accepted: Accepted) -> Iterator[Dated]:
    profile = accepted.reading.profile or Profile()
    spans = {days.file: days.span for days in reversed(profile.days)}
    for source in accepted.reading.sources:
        for statement in source.statements:
            if days := statement.days or spans.get(source.name):
                yield Dated(days.first, days.last, accepted.delivery, source.name, statement)


def gaps(statements: Sequence[Dated]) -> Iterator[tuple[Dated, Dated]]:
    """Yield each pair of successive statements of an account whose balances do not join up."""
    accounts = defaultdict(list)
    for dated in sorted(statements, key=lambda dated: (*dated[:4], dated.statement.row)):
        accounts[dated.statement.account, dated.statement.currency].append(dated)
    for of_account in accounts.values():
        yield from _gaps_in(of_account)


def _gaps_in(statements: Sequence[Dated]) -> Iterator[tuple[Dated, Dated]]:
    # Tables of several accounts may be mixed, so any statement may be the one before.
    opening, closing = defaultdict(list), defaultdict(list)
    for dated in statements:
        for balance in dated.statement.openings:
            opening[balance].append(dated)
        for balance in dated.statement.closings:
            closing[balance].append(dated)
    latest = statements[0]
    for dated in statements[1:]:
        before, latest = latest, max(latest, dated, key=lambda each: each.last)
        # Downloads that overlap have no balance in common. Their lines are compared instead.
        if dated.first <= before.last:
            continue
        is_led_to = any(
            e.last <= dated.first for e in _at(closing, dated.statement.openings, dated)
        )
        is_followed = any(
            each.first >= before.last for each in _at(opening, before.statement.closings, before)
        )
        if not (is_led_to or is_followed):
            yield before, dated


def _at(index: Mapping[Exact, list[Dated]], balances: set[Exact], but: Dated) -> Iterator[Dated]:
    return (each for balance in balances for each in index.get(balance, ()) if each is not but)


def _gap_between(before: Dated, after: Dated) -> Hold:
    one, other = before.statement, after.statement
    fault = f"opens at {other.opening:,f}, and {before.file} closed at {one.closing:,f}"
    if not (one.is_ordered and other.is_ordered):
        fault = f"has neither balance of {before.file}"
    return Hold(
        cause=Cause.STATEMENT_GAP,
        detail=f"{after.file} row {other.row}: the statement {fault}",
        remedy=f"Deliver the statement of the days between {before.last} and {after.first}. "
        "If these are two accounts, give each an entity of its own.",
        file=after.file,
        row=other.row,
        against=before.delivery,
    )


def download_gaps(deliveries: Sequence[Accepted]) -> Findings:
    """Find gaps between downloads that give only their last day's balance, and do not overlap."""
    accounts = defaultdict(list)
    for accepted in deliveries:
        for source in accepted.reading.sources:
            for each in source.listings:
                accounts[each.account, each.currency].append((each, accepted.delivery, source.name))
    for listed in accounts.values():
        listed.sort(key=lambda each: (each[0].days.first, each[0].days.last, *each[1:]))
        latest = listed[0]
        for following in listed[1:]:
            before, after = _as_statement(*latest), _as_statement(*following)
            latest = max(latest, following, key=lambda each: each[0].days.last)
            if before and after and before.last < after.first:
                # Some banks date today's balance back, and both downloads then have the same.
                ends = (after.statement.opening, after.statement.closing)
                if before.statement.closing not in ends:
                    yield after.delivery, _gap_between(before, after)


def _as_statement(listing: Listing, delivery: str, file: str) -> Dated | None:
    if listing.ledger is None:
        return None
    opening = exact_sum([listing.ledger, listing.moved.copy_negate()])
    statement = Statement(row=listing.row, opening=opening, closing=listing.ledger)
    return Dated(listing.days.first, listing.days.last, delivery, file, statement)


def beside_statements(deliveries: Sequence[Accepted]) -> Findings:
    """Hold an advice or intraday report whose days a statement of the same account covers.

    The lines are not compared, since one may split a batch, and only one has balances.
    """
    sources = [(each.delivery, source) for each in deliveries for source in each.reading.sources]
    stated = defaultdict(list)
    for delivery, source in sources:
        for each in source.statements:
            if each.days:
                stated[each.account, each.currency].append((each.days, delivery, source.name))
    for delivery, source in sources:
        for listing in source.listings:
            for days, other, file in stated[listing.account, listing.currency]:
                first = max(days.first, listing.days.first)
                if first <= min(days.last, listing.days.last):
                    hold = Hold(
                        cause=Cause.REPEATED_ROWS,
                        detail=f"{source.name} has entries without balances, and {file} of "
                        f"{other} is that account's statement for {first}, which has them too",
                        remedy="Deliver advices and intraday reports to an entity of their own.",
                        file=source.name,
                        row=listing.row,
                        against=None if other == delivery else other,
                    )
                    yield delivery, hold
                    break


def lost_endings(deliveries: Sequence[Accepted]) -> Findings:
    """Hold a statement that lacks its final balance line, if half or more like it have one."""
    found = [(each, s, _balances(s)) for each in deliveries for s in each.reading.sources]
    for first in sorted(_PAIR):
        alike = [entry for entry in found if entry[2][:1] == [first]]
        whole = [each.delivery for each, _, roles in alike if {*roles} >= _PAIR]
        for each, source, roles in alike if 2 * len(whole) >= len(alike) else ():
            # A sender's own manifest vouches for the file.
            if len(roles) == 1 and all(file.counted_under for file in each.manifest.files):
                (last,) = _PAIR - {first}
                hold = Hold(
                    cause=Cause.CUT_SHORT,
                    detail=f"{source.name} has its {first} and no {last}, unlike {whole[0]}",
                    remedy="Fetch the file again, and deliver that.",
                    file=source.name,
                )
                yield each.delivery, hold


def _balances(source: SourceFile) -> list[Role | None]:
    lines = (line for line in source.skipped_rows if line.kind in (*_PAIR, Role.BALANCE))
    return [role_of(line.text)[0] for line in lines]
