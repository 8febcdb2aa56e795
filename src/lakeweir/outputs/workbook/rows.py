"""Turns open breaks into the workbook's rows."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal

from lakeweir.core.escaping import MASKED
from lakeweir.outputs.report.mask import currency
from lakeweir.outputs.workbook.desk import Desk
from lakeweir.outputs.workbook.masking import Masking
from lakeweir.reconcile.matching import Break, Item
from lakeweir.reconcile.suggest import suggest_matches

Row = dict[str, str | int | Decimal | date | None]
TAG = 7
"""How much of its `row_id` follows a masked key, to tell it from the others."""
_MOST_LISTED = 5


def rows_of(breaks: Sequence[Break], desk: Desk, masking: Masking) -> list[Row]:
    """Return one row for each break. The rows of a suggested match stand together."""
    rows = {desk.names.of(each): _row(each, desk, masking) for each in breaks}
    undecided = [each for each in breaks if not each.decided and each.check_name in desk.checks]
    suggestions = sorted(suggest_matches(undecided, desk.checks), key=lambda each: not each.sure)
    grouped: dict[Item, Row] = {}
    labels = 0
    for suggestion in suggestions:
        members = {item: rows[item] for item in map(desk.names.of, suggestion.items)}
        is_free = grouped.keys().isdisjoint(members)
        labels += is_free
        for item, row in members.items():
            others = _listed(str(each["item_key"]) for each in members.values() if each is not row)
            text = f"{'Sure' if suggestion.sure else 'Possible'}: with {others}. {suggestion.why}"
            row["suggestion"] = " Or: ".join(filter(None, (str(row.get("suggestion", "")), text)))
            if is_free:
                row["suggested_group"], grouped[item] = f"S{labels}", row
    return [*(grouped | rows).values()]


def _row(item: Break, desk: Desk, masking: Masking) -> Row:
    key, counterparty = masking.named(item, desk.checks)
    row_id = desk.row_id(item, is_masked=(key, counterparty) != (item.item_key, item.counterparty))
    row: Row = {
        "item_key": f"{key} {row_id.item[:TAG]}" if key != item.item_key else key,
        "check": item.check_name,
        "counterparty": counterparty,
        "day": item.business_day,
        "age_days": item.age_days,
        "ours": item.ours,
        "theirs": item.theirs,
        "difference": item.amount,
        "currency": currency(item.currency) if masking.personal else item.currency,
        "what_happened": item.meaning(desk.checks.get(item.check_name)),
        "decided": item.decided,
        "note": item.user_note,
        "assignee": item.assignee,
        "cause": item.cause,
        "row_id": str(row_id),
    }
    for side, is_ours in (("our", True), ("their", False)):
        lines = [line for line in item.lines if line.is_ours == is_ours]
        row[f"{side}_details"] = _listed(", ".join(masking.shown(line)) for line in lines)
        row[f"{side}_rows"] = _listed(line.place for line in lines)
    return row


def is_masked(row: Mapping[str, object]) -> bool:
    shown = ("item_key", "counterparty", "our_details", "their_details")
    return any(MASKED in str(row[name]) for name in shown)


def _listed(texts: Iterable[str | None]) -> str:
    distinct = [*dict.fromkeys(filter(None, texts))]
    return "; ".join(distinct[:_MOST_LISTED] + ["and more"] * (len(distinct) > _MOST_LISTED))
