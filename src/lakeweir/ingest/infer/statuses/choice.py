"""Find the status column, and leave out the lines that are pending or that failed."""

import re
from dataclasses import dataclass, replace

from lakeweir.core.errors import UsageError, suggest
from lakeweir.ingest.infer import vocabulary
from lakeweir.ingest.infer.amounts.choice import likely_statement
from lakeweir.ingest.infer.amounts.directions import known_direction
from lakeweir.ingest.infer.amounts.questions import WORDS_OF_A_COLUMN
from lakeweir.ingest.infer.draft import Choice, Draft, DraftColumn, guess
from lakeweir.ingest.infer.interview import Interview, Question
from lakeweir.ingest.infer.statuses.pending import (
    leave_out_by_looks,
    unnamed_status,
    without_a_balance,
)
from lakeweir.ingest.infer.statuses.words import ENGLISH, LANGUAGES, STATES
from lakeweir.ingest.infer.writing import among, in_sql
from lakeweir.project.values.shapes import MOMENT

_IS_PENDING = re.compile(r"pending\b|pre-?auth|authori[sz]ation|unposted|not booked")
_MAY_BE_A_PLACE = re.compile("(?:^|_)state$|^(?:estado|stato|etat)$")
_IMPACT = re.compile("(?:impact|auswirkung|impatto|effect).*(?:guthaben|sold|saldo)|balance_impact")
_MEMO, _MOST_WORDS = "memo", 12
_PENDING = {word for each in LANGUAGES for word in each.words("pending")}
_VAGUE = {"ok", "info", "book", "done", "paid", "approved", "confirmed", "complete", "reserved"}
_OF_PAYMENTS = {"failed", "declined", "posted", "booked", "cleared", "settled", "succeeded"}
_OF_DOCUMENTS = {"active", "open", "overdue", "unpaid", "due", "draft", "shipped", "delivered"}


@dataclass(frozen=True)
class _States:
    column: DraftColumn
    pending: list[str]
    failed: list[str]
    unknown: frozenset[str] = frozenset()
    booked: tuple[str, ...] = ()


def split_pending_dates(draft: Draft) -> None:
    """Split off a status column where a bank writes `Pending` in the place of the date."""
    is_first = not draft.is_in_english
    for column in draft.columns[:]:
        others = {value for value in column.filled if not MOMENT.fullmatch(value)}
        if len(others) == len(set(column.filled)):
            continue
        is_known = all(value.lower() in _PENDING for value in others)
        # A word that is not known is asked about, where it stands for a row's first date.
        is_a_word = is_first and len(others) == 1 and min(others).replace(" ", "").isalpha()
        is_first = False
        if others and (is_known or is_a_word):
            words = [value if value in others else None for value in column.values]
            name, options = draft.free_name(f"{column.name}_status"), {"from": column.header}
            draft.columns.append(DraftColumn(name, words, options={**options}))
            column.values = [None if w else v for v, w in zip(column.values, words, strict=True)]


def leave_out_unbooked(draft: Draft, entity: str, interview: Interview) -> str | None:
    """Filter pending and failed rows out of the rules and sample. Return the SQL for "pending"."""
    found = _choose_states(draft, entity, interview)
    if impact := next(filter(_is_balance_impact, draft.columns), None):
        _leave_out(impact, [_MEMO], draft)
    elif found:
        words = [*found.pending, *found.failed]
        said = [(value or "").lower() for value in found.column.values]
        rows = {row for row, word in enumerate(said) if word in words}
        if "leave_out" not in interview.given and _move_the_balance(draft, rows):
            words = [word for word in words if word not in said]
        _leave_out(found.column, words, draft)
    is_declined = interview.given.get("leave_out", "").lower() == "none"
    is_settled = impact or "where" in draft.options or is_declined
    if not (is_settled or _is_about_documents(draft, entity)):
        leave_out_by_looks(draft)
    if not (found and found.pending):
        return None
    name = in_sql(found.column.name)
    return name if found.column.type == "boolean" else f"lower({name}) {among(found.pending)}"


def _leave_out(column: DraftColumn, words: list[str], draft: Draft) -> None:
    if not words:
        return
    name = in_sql(column.name)
    kept = f"lower(coalesce({name}, '')) not {among(words)}"
    kept = f"not coalesce({name}, false)" if column.type == "boolean" else kept
    draft.options["where"] = Choice(kept, guess("only what is booked counts"))
    if rows := [row for row, word in enumerate(column.values) if (word or "").lower() not in words]:
        draft.keep(rows)


def _is_balance_impact(column: DraftColumn) -> bool:
    """Recognise a wallet's column that calls each line a debit, a credit or a memo."""
    sides = [value for value in column.filled if value.lower() != _MEMO]
    is_named = column.type == "text" and column.label_has(_IMPACT)
    return bool(is_named and known_direction(replace(column, values=[*sides])))


def _choose_states(draft: Draft, entity: str, interview: Interview) -> _States | None:
    if "leave_out" in interview.given:
        answered = _as_answered(interview.given["leave_out"], draft)
        if not answered and (found := _find_states(draft)):
            _allow_only_its_words(found)
        return answered
    found = _find_states(draft)
    if not found or not any(column.is_number for column in draft.columns):
        return None
    column, said = found.column, {value.lower() for value in found.column.filled}
    is_of_payments = column.label.endswith("date_status") or _OF_PAYMENTS & said
    if _is_about_documents(draft, entity) and not is_of_payments:
        return None
    if any(map(_is_balance_impact, draft.columns)):
        return found
    _allow_only_its_words(found)
    if unbooked := found.unknown & without_a_balance(column, draft):
        found = replace(found, pending=[*sorted(unbooked), *found.pending])
    is_alone = len(said) == 1 and column.is_complete
    if not found.unknown or draft.is_in_english or is_alone or unbooked:
        return found
    text = (
        f"Which rows do not count, being pending or failed? {column.name} has "
        f"{', '.join(map(repr, sorted(said)))}. [COLUMN=WORD,WORD or none]"
    )
    flags = f"--leave-out {column.name}=WORD or --leave-out none"
    answer = interview.answer(Question("leave_out", text, WORDS_OF_A_COLUMN, "none", flags))
    return _as_answered(answer, draft)


def _as_answered(answer: str, draft: Draft) -> _States | None:
    """Parse `--leave-out`, adding known pending and failed words that the sample lacks."""
    if answer.lower() == "none":
        return None
    name, _, listed = answer.partition("=")
    column = draft.column("--leave-out", name)
    column.type = "text"
    said = {value.lower() for value in column.filled}
    words = [word.strip().lower() for word in listed.split(",")]
    if said.isdisjoint(words):
        hint = suggest(words[0], sorted(said))
        raise UsageError(f"--leave-out: no row of {column.name} has {listed!r}; {hint}")
    known = _states(column) or _States(column, [], [])
    if (found := _find_states(draft)) and found.column is column:
        _allow_only_its_words(found)
    pending, failed = ([w for w in each if w not in said] for each in (known.pending, known.failed))
    return _States(column, [*dict.fromkeys((*words, *pending))], failed)


def _allow_only_its_words(states: _States) -> None:
    """Set `allowed` to the sampled and known statuses, so that a new status is quarantined."""
    column = states.column
    is_of_kinds = column.label_has(vocabulary.KIND) and states.unknown
    is_of_dates = "from" in column.options and not (column.is_complete or column.is_unnamed)
    if column.type != "text" or is_of_dates or is_of_kinds:
        return
    seen = sorted({value.lower(): value for value in column.filled}.values())
    case = next((c for c in (str.lower, str.upper) if [*map(c, seen)] == seen), str.capitalize)
    known = dict.fromkeys((*states.booked, *states.pending, *states.failed))
    others = (case(word) for word in known if word and word not in map(str.lower, seen))
    column.options["allowed"] = [*seen, *others]
    column.reasons = [guess("another status may be one that does not count")]


def _find_states(draft: Draft) -> _States | None:
    return next(filter(None, map(_states, draft.columns)), None) or _unread_states(draft)


def _states(column: DraftColumn) -> _States | None:
    if column.type == "boolean" and re.fullmatch("(is_)?pending", column.label):
        return _States(column, ["true", "t", "yes", "y", "1"], [])
    said = {value.lower() for value in column.filled}
    if column.type != "text" or len(said) > _MOST_WORDS or said & _OF_DOCUMENTS:
        return None
    spoken = [each for each in LANGUAGES if said.intersection(each.words(*STATES))]
    booked, pending, failed = (
        [word for each in spoken or [ENGLISH] for word in each.words(state)] for state in STATES
    )
    pending += sorted(word for word in said if _IS_PENDING.match(word) and word not in pending)
    is_named = column.label_has(vocabulary.STATUS) and (said or column.label.endswith("status"))
    unknown = frozenset(said - {*booked, *pending, *failed})
    # Where nothing is booked later, an authorised payment is a finished one.
    if said & {"authorised", "authorized"} and not said & {*booked}:
        pending = [word for word in pending if not word.startswith("authori")]
    known = said & {*booked, *pending, *failed}
    # Under any other header, it takes a word that means nothing else.
    is_prose = column.label_has(vocabulary.FREE_TEXT, vocabulary.DESCRIPTION)
    is_plain = known == said and said - _VAGUE and not is_prose
    is_kind = column.label_has(vocabulary.KIND) and "pending" in said
    is_status = (is_named and (known or not said)) or is_plain or is_kind
    return _States(column, pending, failed, unknown, tuple(booked)) if is_status else None


def _unread_states(draft: Draft) -> _States | None:
    """Find a dated table's status column when none of its values is a known status word."""
    is_dated_money = draft.of_type("date", "timestamp") and draft.of_type("money")
    if not (draft.is_dated_and_foreign or is_dated_money):
        return None
    named = (c for c in draft.named(vocabulary.STATUS, "text") if not c.label_has(_MAY_BE_A_PLACE))
    for column in filter(None, (*named, unnamed_status(draft))):
        said = frozenset(value.lower() for value in column.filled)
        if 0 < len(said) <= _MOST_WORDS and not said & _OF_DOCUMENTS:
            return _States(column, [], [], said)
    return None


def _is_about_documents(draft: Draft, entity: str) -> bool:
    """Tell whether rows are orders or invoices, which are owed even while they are pending."""
    labels = [column.label for column in draft.columns if column.is_complete]
    # A payment may name the invoice that it pays.
    if any(re.fullmatch(f"({vocabulary.OWN_ID})_?id", label) for label in labels):
        return False
    is_itemised = any("item" in c.label for c in draft.named(vocabulary.QUANTITY, "integer"))
    return is_itemised or any(map(vocabulary.DOCUMENT.search, (entity, *labels)))


def _move_the_balance(draft: Draft, rows: set[int]) -> bool:
    if not rows or not (whole := likely_statement(draft)) or whole.broken:
        return False
    others = [row for row in range(len(whole.balance.values)) if row not in rows]
    if not others:
        return False
    booked = Draft([replace(column) for column in draft.columns], file=draft.file)
    booked.keep(others)
    without = likely_statement(booked)
    is_amid = any(others[0] < row < others[-1] and whole.balance.values[row] for row in rows)
    return is_amid and (not without or without.broken > 0)
