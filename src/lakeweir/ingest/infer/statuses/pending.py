"""Recognise pending lines where no header and no status word marks them."""

import re
from collections import Counter, defaultdict

from lakeweir.ingest.infer import vocabulary
from lakeweir.ingest.infer.amounts.choice import likely_statement
from lakeweir.ingest.infer.amounts.directions import known_direction
from lakeweir.ingest.infer.currencies import holds_currencies
from lakeweir.ingest.infer.draft import Choice, Draft, DraftColumn, guess
from lakeweir.ingest.infer.times import runs_in_time
from lakeweir.ingest.infer.writing import in_sql

_PREFIX = re.compile(r"[(\[*]?(?P<word>[\w ]+?) ?(?:[:)\]*]|- )")
_WORDS = {"pending", "vorgemerkt", "en attente", "pendiente", "pendente", "reserverat"}
_USUAL = ("pending - ", "pending:")
_WORDY = re.compile(r"[^\d.,:/@]{3,30}")
_FEW_ROWS, _FEW_WORDS = 3, 3


def leave_out_by_looks(draft: Draft) -> None:
    """Leave out lines whose description starts with "pending", or that lack a balance."""
    if not (draft.of_type("money") and draft.of_type("date", "timestamp")):
        return
    kept, pending = [], set()
    if text := _description(draft):
        said = [(value or "").lower() for value in text.values]
        starts = (m[0] for m in map(_PREFIX.match, said) if m and m["word"] in _WORDS)
        prefixes = tuple(dict.fromkeys((*starts, *_USUAL)))
        kept += [f"lower(coalesce({in_sql(text.name)}, '')) not like '{p}%'" for p in prefixes]
        pending |= {row for row, each in enumerate(said) if each.startswith(prefixes)}
    if balance := _balance_of_each_line(draft):
        lacking = {row for row, value in enumerate(balance.values) if value is None}
        if lacking - pending:
            kept.append(f"{in_sql(balance.name)} is not null")
        elif not lacking and _has_a_day_twice(draft):
            balance.options["required"] = True
        pending |= lacking
    if kept:
        draft.options["where"] = Choice(" and ".join(kept), guess("only what is booked counts"))
    if rows := [row for row in range(len(draft.columns[0].values)) if row not in pending]:
        draft.keep(rows)


def without_a_balance(status: DraftColumn, draft: Draft) -> set[str]:
    """Return the statuses of the rows without a balance, if no row with a balance has them."""
    if not (balance := _balance_of_each_line(draft)):
        return set()
    rows = [*zip(status.values, balance.values, strict=True)]
    lacking, having = (
        {(word or "").lower() for word, stated in rows if (stated is None) is wanted}
        for wanted in (True, False)
    )
    return lacking if lacking.isdisjoint(having) else set()


def unnamed_status(draft: Draft) -> DraftColumn | None:
    """Guess the status column of a non-English table, as one with at most three distinct words."""
    if not draft.is_dated_and_foreign:
        return None
    columns = [
        column
        for column in draft.of_type("text")
        if column.is_complete
        and len(column.values) >= _FEW_ROWS
        and len({*column.filled}) <= min(_FEW_WORDS, len(column.values) - 1)
        and all(map(_WORDY.fullmatch, {*column.filled}))
        and not (holds_currencies(column) or known_direction(column) or _is_known(column))
    ]
    told = [column for column in columns if without_a_balance(column, draft)]
    likely = told or [column for column in columns if _stands_on_most_lines(column, draft)]
    return likely[0] if len(likely) == 1 else None


def _is_known(column: DraftColumn) -> bool:
    known = (vocabulary.KIND, vocabulary.ACCOUNT, vocabulary.SHARED_ID, vocabulary.LABEL)
    return column.label_has(vocabulary.NO_DIRECTION, *known)


def _stands_on_most_lines(column: DraftColumn, draft: Draft) -> bool:
    # A status is on lines that go either way. The word for a kind keeps to one way.
    word, times = Counter(column.filled).most_common(1)[0]
    amounts = zip(*(c.numbers(draft.decimal_mark) for c in draft.of_type("money")), strict=True)
    ways = defaultdict(set)
    for said, row in zip(column.values, amounts, strict=False):
        ways[said].add(tuple(amount and amount > 0 for amount in row))
    is_on_both_sides = len(ways[word]) > 1
    is_unread = not (column.is_unnamed or draft.named(vocabulary.MONEY, "money"))
    is_throughout = times == len(column.values) and is_unread and bool(ways[word])
    return is_throughout or (is_on_both_sides and 3 * times >= 2 * len(column.values))


def _description(draft: Draft) -> DraftColumn | None:
    """Find the description column: by a "Pending:" prefix, by header, or as the wordiest."""
    texts = [c for c in draft.of_type("text") if any(map(str.isalpha, "".join(c.filled[:50])))]
    for column in texts:
        starts = (_PREFIX.match(value.lower()) for value in {*column.filled})
        is_remark = column.label_has(vocabulary.FREE_TEXT) and texts[1:]
        if not is_remark and any(found and found["word"] in _WORDS for found in starts):
            return column
    named = [column for column in texts if column.label_has(vocabulary.NARRATIVE)]
    unnamed = [column for column in texts if column.is_unnamed and not holds_currencies(column)]
    wordiest = sorted(unnamed, key=lambda column: -sum(map(str.isalpha, "".join({*column.filled}))))
    return next(iter(named or wordiest), None)


def _balance_of_each_line(draft: Draft) -> DraftColumn | None:
    """Find the column that gives the balance after every line. The newest lines may lack it."""
    if not (statement := likely_statement(draft)):
        return None
    balance = statement.balance
    rows = [row for row, value in enumerate(balance.values) if value is not None]
    if len(rows) == len(balance.values):
        return balance
    ends = {1: rows[0] == 0, -1: rows[-1] == len(balance.values) - 1}
    if rows[-1] - rows[0] >= len(rows) or not any(ends[way] for way in runs_in_time(draft)):
        return None
    days = _days(draft)
    stated = {days[row] for row in rows}
    lacking = {day for day, value in zip(days, balance.values, strict=True) if value is None}
    is_each = len(stated) < len(rows) or lacking.isdisjoint(stated)
    return balance if is_each else None


def _has_a_day_twice(draft: Draft) -> bool:
    days = _days(draft)
    return len({*days}) < len(days)


def _days(draft: Draft) -> list[tuple[str, ...]]:
    dates = zip(*(column.values for column in draft.of_type("date", "timestamp")), strict=True)
    return [tuple(re.sub(r"[ T]\d+:.*", "", each or "") for each in row) for row in dates]
