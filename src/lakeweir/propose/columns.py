"""A type for each column, from its values and its name."""

import re
from collections.abc import Collection
from decimal import Decimal

from lakeweir.project.spellings import CURRENCY, MOMENT, number, places, share
from lakeweir.propose import vocabulary
from lakeweir.propose.draft import Draft, DraftColumn, Reason, guess
from lakeweir.propose.sample import Sample

# Below this share of values that fit, a column is text. Above it, the rest are quarantined.
_NEARLY_ALL = 0.9
_EPOCHS = {10: "s", 13: "ms", 16: "us"}
_MIDNIGHT = re.compile(r"0?0:00(:00(\.0+)?)?")


def add_columns(draft: Draft, sample: Sample) -> None:
    for header, values in sample.columns.items():
        if header.startswith("#"):
            if any(values):
                draft.advice.append(f"Column {header[1:]} has no header, so it stays in Bronze.")
            continue
        column = DraftColumn(draft.free_name(header.replace("#", "_")), values)
        column.written = sample.headers.get(header, "")
        if column.name != header:
            column.options["from"] = header
        draft.columns.append(column)


def choose_types(draft: Draft, money: Collection[DraftColumn] | None) -> None:
    """`money` are the columns that are, where the user has said."""
    for column in draft.columns:
        if money is not None and column in money:
            _as_money(column, draft.decimal_mark, None)
        elif not (_as_time(column) or _as_boolean(column)):
            _as_number(column, draft.decimal_mark, may_be_money=money is None)
        if not column.filled:
            column.reasons.append(guess("empty in the sample"))
    if money is None and draft.of_type("integer", "decimal") and not draft.of_type("money"):
        draft.advice.append("No column looks like money. If one is, name it with --money.")


def amounts(column: DraftColumn, mark: str) -> list[Decimal]:
    """Each distinct number in it."""
    return [found for value in set(column.filled) if (found := number(value, mark)) is not None]


def _as_time(column: DraftColumn) -> bool:
    is_named = bool(vocabulary.TIME.search(column.name))
    if vocabulary.IDENTIFIER.search(column.name) and not is_named:
        return False  # A sort code is written like a date.
    if share(column.values, MOMENT.fullmatch) > (0.5 if is_named else _NEARLY_ALL):
        clocks = {found["clock"] for v in set(column.filled) if (found := MOMENT.fullmatch(v))}
        is_date = all(_MIDNIGHT.fullmatch(clock or "0:00") for clock in clocks)
        column.type = "date" if is_date else "timestamp"
    elif is_named and share(column.values, re.compile(r"(19|20)\d\d[01]\d[0-3]\d").fullmatch) > 0.5:
        column.type = "date"
    elif is_named and (unit := _epoch(column)):
        column.type = "timestamp"
        column.options["epoch"] = unit
        column.reasons.append(guess("a count since 1970"))
    return column.type != "text"


def _epoch(column: DraftColumn) -> str | None:
    for length, unit in _EPOCHS.items():
        if share(column.values, re.compile(rf"[1-4]\d{{{length - 1}}}").fullmatch) > _NEARLY_ALL:
            return unit
    return None


def _as_boolean(column: DraftColumn) -> bool:
    """A column of NO alone may be Norway, and one of 0 and 1 a count."""
    said = {value.lower() for value in column.filled}
    is_named = vocabulary.TRUTH.search(column.name) or vocabulary.DELETION.search(column.name)
    pairs = [{"yes", "no"}, {"y", "n"}, {"t", "f"}]
    spellings = [{"true", "false"}, *([*pairs, {"1", "0"}] if is_named else [])]
    if said in pairs or (said and any(said <= pair for pair in spellings)):
        column.type = "boolean"
    return column.type == "boolean"


def _as_number(column: DraftColumn, mark: str, *, may_be_money: bool) -> None:
    fitting = share(column.values, lambda value: number(value, mark) is not None)
    found = amounts(column, mark)
    if _is_identifier(column, found):
        if fitting > _NEARLY_ALL and any(map(places, found)):
            column.type = "integer"
            column.reasons.append(Reason("an id that was saved with .0 after it"))
        elif fitting > _NEARLY_ALL:
            column.reasons.append(Reason("digits that name something"))
    elif may_be_money and (reason := _why_money(column, found, fitting)):
        _as_money(column, mark, reason)
    elif fitting > _NEARLY_ALL and not any(map(CURRENCY.search, set(column.filled))):
        scale = max(map(_places_needed, found))
        is_whole = not scale and not any(map(places, found))
        column.type = "integer" if is_whole else "decimal"
        if scale > 2:
            column.options["scale"] = min(scale, 12)
    elif _is_named_as_money(column) and share(column.values, re.compile(r"\d").search) > 0.5:
        column.reasons.append(guess("named like money, but its values do not read as amounts"))


def _is_named_as_money(column: DraftColumn) -> bool:
    return bool(vocabulary.MONEY.search(column.name)) and not vocabulary.LABEL.search(column.name)


def _is_identifier(column: DraftColumn, found: list[Decimal]) -> bool:
    is_whole = all(value == value.to_integral_value() for value in found)
    is_padded = any(re.fullmatch(r"0\d+|\d{16,}|\+\d{9,}", value) for value in set(column.filled))
    is_amount = vocabulary.MONEY.search(column.name)
    return is_whole and bool(
        vocabulary.IDENTIFIER.search(column.name) or (is_padded and not is_amount)
    )


def _why_money(column: DraftColumn, found: list[Decimal], fitting: float) -> Reason | None:
    if vocabulary.MEASURE.search(column.name) or (column.filled and fitting < 0.5):
        return None
    if _is_named_as_money(column):
        return guess("money, by its name")
    if fitting > _NEARLY_ALL and share(column.values, CURRENCY.search) > 0.5:
        is_reference = all(re.fullmatch(r"[A-Z]{3}-?\d+", value) for value in column.filled)
        return None if is_reference else guess("money, by its currency")
    if fitting > _NEARLY_ALL and all(places(value) == 2 for value in found):
        return guess("money, by its two decimals")
    return None


def _as_money(column: DraftColumn, mark: str, reason: Reason | None) -> None:
    column.type = "money"
    column.reasons += filter(None, [reason])
    if (scale := max(map(_places_needed, amounts(column, mark)), default=0)) > 2:
        column.options["scale"] = min(scale, 12)
        column.reasons.append(guess("the most decimals seen"))


def _places_needed(value: Decimal) -> int:
    return len(f"{value:f}".partition(".")[2].rstrip("0"))
