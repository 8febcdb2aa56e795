"""Amounts whose sign is a word beside them, as in `60.00 CR`."""

import re

from lakeweir.ingest.infer import vocabulary
from lakeweir.ingest.infer.draft import Choice, Draft, DraftColumn, Reason
from lakeweir.project.values.shapes import number, with_sign

SUFFIXES = "CR/DR CR/DB C/D H/S BIJ/AF"
"""In, then out."""


def read_suffixes(draft: Draft) -> None:
    """Where only credits are marked, as on a card statement, the mark stands for the minus."""
    for column in draft.columns:
        distinct = set(column.filled)
        worded = [v for v in distinct if re.search(r"(?i)^[cd]r|\d.{0,8}[rbcdhsjf][.)]?$", v)]
        for inward, outward in (pair.split("/") for pair in SUFFIXES.split() if worded):
            signs = {inward: "+", outward: "-"}
            if not (mark := _mark_under(signs, column, draft.decimal_mark)):
                continue
            bare = {value for value in distinct if with_sign(value, signs) == value}
            is_debited = any(with_sign(value, signs)[0] == "-" for value in distinct)
            if not is_debited and (re.search("[1-9]", "".join(bare)) or _is_an_amount(column)):
                signs = {inward: "-", outward: "+"}
            column.options["signs"] = signs
            column.values = [value and with_sign(value, signs) for value in column.values]
            if mark != draft.decimal_mark:
                draft.file["decimal_mark"] = Choice(mark, Reason("its amounts read no other way"))
            break


def marks_only_credits(column: DraftColumn) -> bool:
    signs = column.options.get("signs")
    return isinstance(signs, dict) and next(iter(signs.values())) == "-"


def _is_an_amount(column: DraftColumn) -> bool:
    label = column.label
    return bool(vocabulary.AMOUNT.search(label)) and not vocabulary.BALANCE.search(label)


def _mark_under(signs: dict[str, str], column: DraftColumn, usual: str) -> str | None:
    """The decimal mark under which these words make it a column of amounts. Seat 12C is none."""
    signed = {value: with_sign(value, signs) for value in set(column.filled)}
    marked = [value for value in signed if signed[value] != value]
    is_money = vocabulary.MONEY.search(column.label) or all(
        re.search(r"\d[.,]\d", value) for value in marked
    )
    is_id = vocabulary.IDENTIFIER.search(column.label) or vocabulary.LABEL.search(column.label)
    if not (marked and is_money) or is_id:
        return None
    for mark in (usual, "," if usual == "." else "."):
        if sum(number(value, mark) is not None for value in signed.values()) > 0.95 * len(signed):
            return mark
    return None
