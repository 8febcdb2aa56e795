"""Drop balance and turnover lines from the sample, so that they do not distort the guesses."""

import re
from collections import defaultdict
from decimal import Decimal

from lakeweir.ingest.infer import vocabulary
from lakeweir.ingest.infer.amounts.by_header import named_amount
from lakeweir.ingest.infer.amounts.directions import directed, known_direction
from lakeweir.ingest.infer.draft import Choice, Draft, folded, guess
from lakeweir.ingest.readers.table.labels import Role, are_akin, role_of

_TURNOVER = re.compile("turnover|kaive|apgrozij|apyvart|оборот|obrat|obrot|forgalom|umsatze")
_NEAR_AN_END = 5


def drop_summaries(draft: Draft) -> None:
    """Drop balance and turnover rows, adding `skip_rows` patterns for those intake would miss."""
    rows = list(range(len(draft.columns[0].values)))
    ends = {*rows[:_NEAR_AN_END], *rows[-_NEAR_AN_END:]}
    stated = {row for row in ends if _is_stated(draft, row)}
    is_framed = {rows[0], rows[-1]} <= stated
    records = [row for row in rows if row not in stated]
    named = _unworded_ends(draft, rows) if len(rows) > 3 and not stated else []
    named = named or _turnovers(draft, records, is_framed=is_framed)
    records = [row for row in records if row not in named]
    if named:
        labels = dict.fromkeys(_label(draft, row, records) for row in named)
        # A pattern must take in all of a line's words, its flag and its account too.
        patterns = [rf"^.*\b{re.escape(label)}.*".replace("\\ ", " ") for label in labels]
        draft.file["skip_rows"] = Choice(patterns, guess("such a line adds up the others"))
    if records:
        draft.keep(records)


def _is_stated(draft: Draft, row: int) -> bool:
    said = (role_of(text) for column in draft.of_type("text") if (text := column.values[row]))
    return any(is_plain and role in (Role.OPENING, Role.CLOSING) for role, is_plain in said)


def _turnovers(draft: Draft, rows: list[int], *, is_framed: bool) -> list[int]:
    """Return the last one or two rows if they are turnovers: the totals of money in and out."""
    for size in (2, 1):
        others, last = rows[:-size], rows[-size:]
        labels = [_label(draft, row, others) for row in last]
        is_worded = all(_TURNOVER.search(folded(label)) for label in labels)
        is_paired = is_framed and len(set(labels)) == 1 and len(_sides(draft, last)) > 1
        is_likely = others and all(labels) and (is_worded or is_paired)
        if is_likely and _sides(draft, last) == _sides(draft, others):
            return last
    return []


def _unworded_ends(draft: Draft, rows: list[int]) -> list[int]:
    """Find opening and closing balance rows in an unknown language, by paired labels and sums."""
    first, *between, last = rows
    one, other = (_label(draft, row, between) for row in (first, last))
    if not (one and other and are_akin(one, other, ())):
        return []
    turnovers = _turnovers(draft, between, is_framed=True)
    named = named_amount(draft)
    amounts = directed(named, draft).values(draft.decimal_mark) if named else []
    moved = sum(amounts[row] for row in between if row not in turnovers) if amounts else None
    is_led = moved is not None and abs(amounts[last] - amounts[first]) == abs(moved)
    # Round amounts often differ by just what lies between them.
    is_telling = is_led and (turnovers or amounts[first] % 1 or amounts[last] % 1)
    return [first, *turnovers, last] if is_telling else []


def _label(draft: Draft, row: int, others: list[int]) -> str:
    """Return a row's longest text that none of the other rows has."""
    own = (
        text
        for column in draft.of_type("text")
        if (text := column.values[row]) and all(column.values[other] != text for other in others)
    )
    return max((text for text in own if not re.search(r"\d", text)), key=len, default="")


def _sides(draft: Draft, rows: list[int]) -> dict[object, Decimal]:
    """Sum money in and money out, however the file tells those apart."""
    flags = [column for column in draft.of_type("text") if known_direction(column)]
    sums: dict[object, Decimal] = defaultdict(Decimal)
    for column in draft.of_type("money"):
        amounts = column.numbers(draft.decimal_mark)
        for row in () if column.label_has(vocabulary.BALANCE) else rows:
            if amount := amounts[row]:
                sums[column, amount > 0, *(flag.values[row] for flag in flags)] += amount
    return sums
