"""Choose the currency of each amount, and whether whole numbers are its minor units."""

import re
from collections import Counter

from lakeweir.core.errors import UsageError
from lakeweir.ingest.infer import vocabulary
from lakeweir.ingest.infer.draft import Choice, Draft, DraftColumn, Reason, guess
from lakeweir.ingest.infer.interview import Interview, Question
from lakeweir.project.values.currencies import EXPONENTS, FAMILIAR, HEADER_WORDS, named_in
from lakeweir.project.values.numbers import CURRENCY_SIGNS
from lakeweir.project.values.shapes import CURRENCY, share

CODE = "[A-Za-z]{3}"
# The signs that nearly always mean one currency. A dollar, a yen or a crown is asked about.
_SIGNS = {"£": "GBP"} | {sign: c[0] for sign, c in CURRENCY_SIGNS.items() if len(c) == 1}


def choose_currencies(draft: Draft, interview: Interview) -> None:
    # A column that is empty in the sample is in the currency of the others.
    money = draft.of_type("money")
    for column in [column for column in money if column.filled] or money:
        column.currency = _currency(column, draft, interview)


def declare_currencies(draft: Draft) -> None:
    """Declare the commonest currency on the entity, and any other on the columns that use it."""
    choices = {column: column.currency for column in draft.columns if column.currency}
    uses = Counter(str(choice.value) for column, choice in choices.items() for _ in column.filled)
    if not choices:
        return
    main = draft.options["currency"] = max(choices.values(), key=lambda c: uses[str(c.value)])
    for column, choice in choices.items():
        if choice.value != main.value:
            column.options["currency"] = choice.value
            column.reasons += filter(None, [choice.reason])


def choose_units(draft: Draft, interview: Interview) -> None:
    money = draft.of_type("money")
    whole = [column for column in money if _is_whole(column, draft.decimal_mark)]
    telling = [column for column in whole if any(column.numbers(draft.decimal_mark))]
    # Zeros and blanks are in the units of the amounts beside them.
    in_doubt = whole if len(whole) == len(money) else telling
    if not in_doubt and interview.given.get("minor_units") == "yes":
        raise UsageError("--minor-units: no money column holds whole numbers. See --money.")
    if not _has_minor_units(draft) and "minor_units" not in interview.given:
        return
    if in_doubt and interview.answer(_about_units(telling or whole)).lower().startswith("y"):
        scale = max(EXPONENTS.get(code, 2) for code in ("", *_codes_seen(draft)))
        for column in in_doubt:
            column.options |= {"minor_units": True}
            column.options |= {"scale": scale} if scale > column.scale else {}


def _has_minor_units(draft: Draft) -> bool:
    # Yen have none, and nor have whole amounts that move a balance with decimals.
    balances = (column for column in draft.columns if column.is_balance)
    if any(not _is_whole(balance, draft.decimal_mark) for balance in balances):
        return False
    return any(EXPONENTS.get(code, 2) for code in _codes_seen(draft) or [""])


def _codes_seen(draft: Draft) -> set[str]:
    listed = (code for c in draft.columns if holds_currencies(c) for code in c.filled)
    declared = (column.currency.value for column in draft.columns if column.currency)
    fixed = (currency.get("code", "") for currency in declared if isinstance(currency, dict))
    return {code.upper() for code in (*listed, *fixed) if code}


def _currency(amount: DraftColumn, draft: Draft, interview: Interview) -> Choice:
    columns = list(filter(holds_currencies, draft.of_type("text")))
    if beside := [column for column in columns if _covers(column, amount)]:
        nearest = max(beside, key=lambda column: _kinship(column, amount, draft))
        reason = guess("the nearest column of currencies") if len(beside) > 1 else None
        if "currency" in interview.given:
            reason = reason or Reason("the file's own, whatever --currency says")
        return Choice({"column": nearest.name}, reason)
    if mixed := [column for column in columns if len({v.upper() for v in column.filled}) > 1]:
        return Choice({"column": mixed[0].name}, guess("though some amounts have none beside them"))
    if "currency" not in interview.given and (said := _said(amount)):
        return said
    is_balance = amount.is_balance or amount.label_has(vocabulary.BALANCE)
    if "currency" not in interview.given and is_balance:
        others = {str(said.value): said for c in draft.of_type("money") if (said := _said(c))}
        if len(others) == 1:
            return others.popitem()[1]
    text = f"Which currency is {amount.name} in? [a code such as GBP]"
    code = interview.answer(Question("currency", text, CODE, "XXX", "--currency CODE"))
    return Choice({"code": code.upper()})


def holds_currencies(column: DraftColumn) -> bool:
    if HEADER_WORDS.search(column.name):
        return share(column.values, re.compile(CODE).fullmatch) > 0
    return share(column.values, lambda value: value.upper() in FAMILIAR) > 0.9


def _covers(currency: DraftColumn, amount: DraftColumn) -> bool:
    # Rows that lack a currency here and there are faulty, and quarantine is their place.
    beside = [code for code, value in zip(currency.values, amount.values, strict=True) if value]
    return beside.count(None) <= len(beside) // 50


def _kinship(currency: DraftColumn, amount: DraftColumn, draft: Draft) -> tuple[int, bool, int]:
    """Score how likely a currency column belongs to an amount, by shared words, then position."""
    words = currency.name.split("_")
    initials = "".join(word[0] for word in words)
    shared = {*words, initials}.intersection(amount.name.split("_"))
    gap = draft.columns.index(currency) - draft.columns.index(amount)
    return len(shared), gap == 1, -abs(gap)


def _said(amount: DraftColumn) -> Choice | None:
    """Return the currency that a sign or a code shows, in a column's values or its header."""
    signs = {found[0] for value in set(amount.filled) if (found := CURRENCY.search(value))}
    codes = {_SIGNS.get(sign, sign) for sign in signs}
    if len(codes) == 1 and re.fullmatch(CODE, code := codes.pop()):
        return Choice({"code": code}, guess(f"the amounts are marked {min(signs)}"))
    signed = (_SIGNS[sign] for sign in amount.written if sign in _SIGNS and not sign.isalpha())
    named = named_in(amount.name).union(signed)
    if len(named) == 1:
        return Choice({"code": named.pop()}, guess("the header names it"))
    return None


def _is_whole(column: DraftColumn, mark: str) -> bool:
    # A stray 12.5 among cents does not make them pounds.
    is_marked = any(map(CURRENCY.search, set(column.filled)))
    return not is_marked and share(column.values, lambda value: mark in value) < 0.05


def _about_units(columns: list[DraftColumn]) -> Question:
    example = next((value for column in columns for value in column.filled if value != "0"), "1250")
    names = ", ".join(column.name for column in columns)
    text = f"Are the whole numbers in {names}, such as {example}, minor units (cents)? [yes or no]"
    return Question("minor_units", text, "y|yes|n|no", "no", "--minor-units or --no-minor-units")
