"""Choose the formula for each row's signed amount, from flags, a running balance or headers."""

from lakeweir.ingest.infer import vocabulary
from lakeweir.ingest.infer.amounts.by_balance import Statement, find_statement, moves_both_ways
from lakeweir.ingest.infer.amounts.by_header import named_amount, placed_amount, unexplained
from lakeweir.ingest.infer.amounts.directions import allow_for_credits, directed, doubtful_flag
from lakeweir.ingest.infer.amounts.formula import BLANK, Direction, Formula, plus
from lakeweir.ingest.infer.amounts.questions import ask_for_amount, ask_for_sign
from lakeweir.ingest.infer.columns import as_factor, as_money
from lakeweir.ingest.infer.currencies import holds_currencies
from lakeweir.ingest.infer.draft import Choice, Draft, DraftColumn, Reason, guess
from lakeweir.ingest.infer.interview import Interview
from lakeweir.ingest.infer.times import runs_in_time


def likely_statement(draft: Draft) -> Statement | None:
    named = named_amount(draft)
    return find_statement(draft, named and directed(named, draft), is_given=False)


def choose_amount(
    draft: Draft, interview: Interview, *, must_ask: bool
) -> tuple[Formula | None, Statement | None]:
    """Choose the amount formula and any running balance, and type their columns as money."""
    is_given = not interview.given.keys().isdisjoint(("amount", "money_out"))
    statement = None if is_given else likely_statement(draft)
    formula = (
        statement.amount if statement else _without_a_balance(draft, interview, must_ask=must_ask)
    )
    if formula and is_given:
        statement = find_statement(draft, formula, is_given=True)
    for *quantities, money in (term.factors for term in formula.terms) if formula else ():
        as_money(money, draft.decimal_mark, guess("money, as a part of the amount"))
        for column in (*quantities, money) if quantities else ():
            as_factor(column, draft.decimal_mark)
    if formula and formula.direction:
        flag = formula.direction.column
        flag.type, flag.reasons = "text", []
        flag.options.pop("scale", None)
    if statement:
        as_money(statement.balance, draft.decimal_mark, Reason("it rolls forward"))
        statement.balance.is_balance = True
    return formula and allow_for_credits(formula, draft), statement


def declare_amount(draft: Draft, formula: Formula, statement: Statement | None) -> None:
    first = formula.money[0]
    draft.amount = first if formula.is_one_column else _computed(formula, draft)
    draft.needed += [c for c in formula.terms[0].factors if not formula.has_sides]
    if way := formula.direction:
        _declare_direction(way, formula, draft)
    elif formula.has_sides:
        for term in formula.terms[1:2]:
            _hold_to_its_sign(term.money, draft.decimal_mark)
        if not (first.filled or formula.terms[0].is_absolute):
            first.options["min"] = 0
        elif formula.terms[0].sign < 0:
            _hold_to_its_sign(first, draft.decimal_mark)
    if formula.is_either:
        draft.amount.options["required"] = True
    if statement:
        rule: dict[str, object] = {"column": statement.balance.name, "amount": draft.amount.name}
        rule |= {"per": [column.name for column in statement.per]} if statement.per else {}
        is_unordered = draft.of_type("date", "timestamp") and not runs_in_time(draft)
        rule |= {"order_by": []} if is_unordered else {}
        draft.options["balance"] = Choice(rule, Reason("finds a missing line or file"))
        statement.balance.currency = draft.amount.currency


def _without_a_balance(draft: Draft, interview: Interview, *, must_ask: bool) -> Formula | None:
    if "amount" in interview.given:
        formula = ask_for_amount(draft, interview)
    elif not (formula := named_amount(draft) or placed_amount(draft) or _sole(draft, interview)):
        is_unread = draft.is_dated_and_foreign and unexplained(draft)
        is_missed = must_ask and (_has_money(draft, interview) or is_unread)
        formula = ask_for_amount(draft, interview) if is_missed else None
    if not formula:
        return None
    if "money_out" in interview.given:
        return ask_for_sign(formula, None, draft, interview)
    formula = directed(formula, draft) if formula.terms[0].sign > 0 else formula
    flag = doubtful_flag(formula, draft)
    is_in_doubt = flag or (not formula.direction and moves_both_ways(formula, draft))
    return ask_for_sign(formula, flag, draft, interview) if is_in_doubt else formula


def _has_money(draft: Draft, interview: Interview) -> bool:
    is_priced = "currency" in interview.given or any(map(holds_currencies, draft.of_type("text")))
    is_paid = any(column.filled for column in draft.of_type("money"))
    unread = (c for c in draft.named(vocabulary.AMOUNT, "text") if c.is_unread_money)
    return is_paid or any(unread) or (is_priced and bool(unexplained(draft)))


def _sole(draft: Draft, interview: Interview) -> Formula | None:
    """Use a dated table's only numeric column as the amount, if it has a currency or no header."""
    numbers = draft.of_type("money", "decimal", "integer")
    is_sole = len(numbers) == 1 and numbers == unexplained(draft)
    is_money = is_sole and (numbers[0].is_unnamed or _has_money(draft, interview))
    if is_money and draft.of_type("date", "timestamp"):
        return Formula((plus(numbers[0]),), "the only number")
    return None


def _computed(formula: Formula, draft: Draft) -> DraftColumn:
    first, mark = formula.money[0], draft.decimal_mark
    is_net = len(formula.terms) > 1 and (first.label_has(vocabulary.NET) or not formula.has_sides)
    name = "net_amount" if is_net else "amount"
    is_signed = (
        formula.direction or formula.negated().is_one_column or draft.free_name(name) != name
    )
    name = draft.free_name("signed_amount" if is_signed else name)
    values = [f"{amount:f}".replace(".", mark) for amount in formula.values(mark)]
    options: dict[str, object] = {"compute": formula.sql()}
    options |= {"scale": formula.scale} if formula.scale > 2 else {}
    currency = next(filter(None, (column.currency for column in formula.money)), None)
    reasons = [guess(formula.why)] if formula.why else []
    draft.columns.append(DraftColumn(name, values, "money", options, reasons, currency))
    return draft.columns[-1]


def _declare_direction(way: Direction, formula: Formula, draft: Draft) -> None:
    if way.is_closed:
        way.column.options["allowed"] = way.words
        draft.needed += [] if BLANK in (*way.inward, *way.outward) else [way.column]
    if -1 in way.signs() and 1 in way.signs():
        _hold_to_its_sign(formula.money[0], draft.decimal_mark)


def _hold_to_its_sign(column: DraftColumn, mark: str) -> None:
    # A later file that wrote the other sign would turn money out into money in.
    signs = {amount > 0 for amount in column.numbers(mark) if amount}
    if len(signs) == 1:
        column.options["min" if signs.pop() else "max"] = 0
