"""Propose rules for a bank format such as MT940 or CAMT, whose columns are known in advance."""

from lakeweir.ingest.formats import BANK_COLUMNS
from lakeweir.ingest.infer.columns import most_places
from lakeweir.ingest.infer.draft import Choice, Draft, DraftColumn, Reason
from lakeweir.ingest.infer.sample import Sample
from lakeweir.project.rules.entities import Type
from lakeweir.project.values.currencies import EXPONENTS

_TYPES: dict[str, Type] = {
    "booking_date": "date",
    "value_date": "date",
    "amount": "money",
    "balance": "money",
}


def is_of_a_bank(sample: Sample) -> bool:
    return tuple(sample.columns) == BANK_COLUMNS


def declare_bank_lines(draft: Draft, sample: Sample) -> None:
    columns = {
        name: DraftColumn(name, values, _TYPES.get(name, "text"))
        for name, values in sample.columns.items()
    }
    draft.columns = list(columns.values())
    draft.options["kind"] = Choice("lines")
    draft.options["currency"] = Choice({"column": "currency"})
    for name in ("booking_date", "amount"):
        columns[name].options["required"] = True
    _choose_scale(columns, draft.decimal_mark)
    draft.amount = columns["amount"]
    balance, references = columns["balance"], columns["bank_reference"].values
    if balance.filled and balance.is_complete:
        _declare_balance(draft, balance)
    else:
        balance.type = "decimal"
        if references and len(set(filter(None, references))) == len(references):
            _overlap(draft, "bank_reference")


def _choose_scale(columns: dict[str, DraftColumn], mark: str) -> None:
    """Raise the money columns' `scale` above 2 if a currency or a sampled amount needs it."""
    money = columns["amount"], columns["balance"]
    of_currencies = (EXPONENTS.get(code, 2) for code in columns["currency"].filled)
    if (scale := max(*(most_places(column, mark) for column in money), *of_currencies)) > 2:
        for column in money:
            column.options["scale"] = min(scale, 12)


def _declare_balance(draft: Draft, balance: DraftColumn) -> None:
    # The balance follows the order of the statement, which need not be that of any date.
    rule = {"column": balance.name, "amount": "amount", "per": "account", "order_by": []}
    draft.options["balance"] = Choice(rule, Reason("finds a missing line or statement"))
    balance.options["required"] = True
    balance.reasons.append(Reason("so that no advice counts beside its statement"))
    _overlap(draft, balance.name)


def _overlap(draft: Draft, column: str) -> None:
    draft.options["files_overlap"] = Choice(True, Reason(f"equal payments differ in {column}"))
