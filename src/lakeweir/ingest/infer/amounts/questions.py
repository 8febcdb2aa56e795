"""Ask the user which columns make the amount and which rows are money out; parse the answers."""

import re

from lakeweir.core.errors import UsageError
from lakeweir.ingest.infer.amounts.by_header import either_of_two, unseen_side
from lakeweir.ingest.infer.amounts.formula import BLANK, Direction, Formula, Term
from lakeweir.ingest.infer.draft import Draft, DraftColumn
from lakeweir.ingest.infer.interview import Interview, Question

_PRODUCT = r"[^-+*]+(?:\*[^-+*]+)?"
FORMULA = rf"-?{_PRODUCT}(?:[-+]{_PRODUCT})*"
WORDS_OF_A_COLUMN = "none|[^=]+=.*"
_WORDS_SHOWN = 8


def ask_for_amount(draft: Draft, interview: Interview) -> Formula | None:
    numbers = [c for c in draft.columns if c.is_number or c.is_unread_money]
    listed = ", ".join(f"{c.name} ({c.filled[0] if c.filled else 'empty'})" for c in numbers)
    sides = {unseen_side(column, draft) for column in numbers}.difference(numbers)
    idle = [column.name for column in draft.columns if column in sides]
    hint = f"Money that goes the other way may come in {' or '.join(idle)}. " if idle else ""
    text = (
        f"What is each row's amount? The numbers are in {listed}. {hint}"
        "[a column, paid_in-paid_out, quantity*price or none]"
    )
    flags = "--amount COLUMN, --amount IN-OUT, --amount 'QUANTITY*PRICE' or --amount none"
    pair = either_of_two(draft)
    if pair and all((n or 0) >= 0 for c in pair for n in c.numbers(draft.decimal_mark)):
        one, other = (column.name for column in pair)
        text = f"Which is money in, and which money out? Each row fills one of {listed}. [IN-OUT]"
        flags = f"--amount {one}-{other} or --amount {other}-{one}"
    said = interview.answer(Question("amount", text, FORMULA, "none", flags))
    if said.lower() == "none":
        return None
    terms = (
        Term(-1 if sign == "-" else 1, tuple(draft.column("--amount", n) for n in names.split("*")))
        for sign, names in re.findall(r"([-+]?)([^-+]+)", said)
    )
    return Formula(tuple(terms))


def ask_for_sign(
    formula: Formula, flag: DraftColumn | None, draft: Draft, interview: Interview
) -> Formula:
    """Ask which rows are money out. `flag` is the column that seems to say."""
    hint = "the balance goes both ways"
    if flag:
        hint = f"{flag.name} has {', '.join(map(repr, sorted(set(flag.filled))[:_WORDS_SHOWN]))}"
    text = (
        f"Which rows are money out? {formula.money[0].name} has no sign, and {hint}. "
        "[COLUMN=WORD,WORD or none]"
    )
    flags = f"--money-out {flag.name if flag else 'COLUMN'}=WORD or --money-out none"
    said = interview.answer(Question("money_out", text, WORDS_OF_A_COLUMN, "none", flags))
    if said.lower() == "none":
        return formula
    name, _, listed = said.partition("=")
    return Formula(formula.terms, direction=_going_out(draft.column("--money-out", name), listed))


def _going_out(column: DraftColumn, listed: str) -> Direction:
    """Build a `Direction` in which the listed words mean money out, and all others money in."""
    outward = tuple(dict.fromkeys(word.strip() for word in listed.split(",")))
    seen = {(value or BLANK).lower(): value or BLANK for value in column.values}
    inward = tuple(word for low, word in seen.items() if low not in map(str.lower, outward))
    if len(inward) == len(seen) > 1 or outward == (BLANK,) == (*seen,):
        raise UsageError(f"--money-out: {listed!r} tells no rows of {column.name} from the others")
    return Direction(column, inward or _other_side(column, outward), outward)


def _other_side(column: DraftColumn, outward: tuple[str, ...]) -> tuple[str, ...]:
    # Where the sample has only money out, a header such as B/A gives the word for money in.
    listed = [word.strip() for word in column.written.split("/")]
    others = tuple(word for word in listed if word.lower() not in map(str.lower, outward))
    return others if (len(listed), len(others)) == (2, 1) else ()
