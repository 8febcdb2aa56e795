"""Choose each column's name, type and class of personal data, from its header and values."""

import re
from collections.abc import Collection
from decimal import Decimal

from lakeweir.ingest.infer import vocabulary
from lakeweir.ingest.infer.currencies import holds_currencies
from lakeweir.ingest.infer.draft import Draft, DraftColumn, Reason, guess
from lakeweir.ingest.infer.sample import Sample
from lakeweir.project.catalog import Personal
from lakeweir.project.values.currencies import named_in
from lakeweir.project.values.shapes import CURRENCY, MOMENT, places, share

# Below this share of values that fit, a column is text. Above it, the rest are quarantined.
_NEARLY_ALL = 0.9
_QUANTITY_SCALE, _PRICE_SCALE = 4, 6
_VAGUE = ("due", "paid", "value", "shipping")
_EPOCHS = {10: "s", 13: "ms", 16: "us"}
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d")
_MIDNIGHT = re.compile(r"0?0:00(:00(\.0+)?)?")
_MAIL_ADDRESS = re.compile(r"\S+@\S+\.\w+")
_NUMBERED = re.compile(r"\W*\d+")


def add_columns(draft: Draft, sample: Sample) -> None:
    """Add the sample's columns to the draft. A headerless one after `ccy` becomes `ccy_amount`."""
    for header, values in sample.columns.items():
        name = header.replace("#", "_")
        if header.startswith("#"):
            is_priced = any(values) and draft.columns and holds_currencies(draft.columns[-1])
            name = f"{draft.columns[-1].name}_amount" if is_priced else f"column{name}"
        column = DraftColumn(draft.free_name(name), values)
        column.written = sample.headers.get(header, "")
        column.is_unnamed = bool(re.fullmatch(r"#\d+|column_\d+", header))
        if column.name != header:
            column.options["from"] = header
        draft.columns.append(column)


def drop_unnamed(draft: Draft) -> None:
    """Drop the columns without a header that the amount does not need, such as a row number."""
    for column in [column for column in draft.columns if column.header.startswith("#")]:
        is_used = "allowed" in column.options or holds_currencies(column)
        if not (is_used or column.type in ("money", "date", "timestamp")):
            draft.columns.remove(column)
            if column.filled:
                place = column.header[1:]
                draft.advice.append(f"Column {place} has no header, so it stays in Bronze.")


def choose_types(draft: Draft, money: Collection[DraftColumn] | None) -> None:
    """Give each column a type. `money` lists the columns of money, if the user has said."""
    draft.is_money_given = money is not None
    for column in draft.columns:
        if money is not None and column in money:
            as_money(column, draft.decimal_mark, None)
        elif not (_as_time(column) or _as_boolean(column)):
            _as_number(column, draft.decimal_mark, may_be_money=money is None)
        if not column.filled:
            column.reasons.append(guess("empty in the sample"))


def as_money(column: DraftColumn, mark: str, reason: Reason | None) -> None:
    if column.type == "money":
        return
    column.type, column.reasons = "money", [*filter(None, [reason])]
    column.options.pop("scale", None)
    if column.label_has(vocabulary.PRICE) and not column.label_has(vocabulary.TOTAL):
        as_factor(column, mark)
    elif (scale := most_places(column, mark)) > 2:
        column.options["scale"] = min(scale, 12)
        column.reasons.append(guess("the most decimals seen"))


def as_factor(column: DraftColumn, mark: str) -> None:
    """Give a price, a rate or a quantity room for more decimals than the sample has."""
    column.type = "money" if column.type == "money" else "decimal"
    least = _QUANTITY_SCALE if column.label_has(vocabulary.QUANTITY) else _PRICE_SCALE
    column.options["scale"] = min(max(most_places(column, mark) + 2, least), 12)


def most_places(column: DraftColumn, mark: str) -> int:
    written = (f"{value:f}" for value in {*column.numbers(mark)} if value is not None)
    return max((len(text.partition(".")[2].rstrip("0")) for text in written), default=0)


def personal_class(column: DraftColumn) -> tuple[Personal, Reason] | None:
    """Guess a column's class of personal data, with the reason. None leaves it unclassified."""
    if column.type in ("money", "decimal", "boolean"):
        return None
    if share(column.values, _MAIL_ADDRESS.search):
        return "direct", guess("holds mail addresses")
    is_order_number = column.name == "name" and share(column.values, _NUMBERED.fullmatch) == 1
    if vocabulary.PERSON.search(column.name) and not is_order_number:
        return "direct", guess("by its name")
    if vocabulary.PSEUDONYM.search(column.name):
        is_id = vocabulary.IDENTIFIER.search(column.name) or share(column.values, _NUMBERED.search)
        return "pseudonym" if is_id else "direct", guess("by its name")
    if vocabulary.FREE_TEXT.search(column.name):
        return "direct", guess("free text can name anyone")
    return None


def _as_time(column: DraftColumn) -> bool:
    is_named = column.label_has(vocabulary.TIME)
    if column.label_has(vocabulary.IDENTIFIER) and not is_named:
        return False  # A sort code is written like a date.
    compact = share(column.values, _COMPACT_DATE.fullmatch)
    if share(column.values, MOMENT.fullmatch) > (0.5 if is_named else _NEARLY_ALL):
        clocks = {found["clock"] for v in set(column.filled) if (found := MOMENT.fullmatch(v))}
        is_date = all(_MIDNIGHT.fullmatch(clock or "0:00") for clock in clocks)
        column.type = "date" if is_date else "timestamp"
    elif (is_named and compact > 0.5) or (column.is_unnamed and compact == 1):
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
    # A column of NO alone may be Norway, and one of 0 and 1 a count.
    said = {value.lower() for value in column.filled}
    is_named = column.label_has(vocabulary.TRUTH, vocabulary.DELETION)
    pairs = [{"yes", "no"}, {"y", "n"}, {"t", "f"}]
    allowed = [{"true", "false"}, *([*pairs, {"1", "0"}] if is_named else [])]
    if said in pairs or (said and any(said <= pair for pair in allowed)):
        column.type = "boolean"
    return column.type == "boolean"


def _as_number(column: DraftColumn, mark: str, *, may_be_money: bool) -> None:
    found = [each for each in column.numbers(mark) if each is not None]
    fitting = len(found) / (len(column.filled) or 1)
    if _is_identifier(column, found):
        if fitting > _NEARLY_ALL and any(map(places, found)):
            column.type = "integer"
            column.reasons.append(Reason("an id that was saved with .0 after it"))
        elif fitting > _NEARLY_ALL:
            column.reasons.append(Reason("digits that name something"))
    elif may_be_money and (reason := _why_money(column, found, fitting)):
        as_money(column, mark, reason)
    elif fitting > _NEARLY_ALL and not any(map(CURRENCY.search, set(column.filled))):
        column.type = "integer"
        if any(map(places, found)) or not any(found) or column.label_has(vocabulary.RATE):
            as_factor(column, mark)
    elif _is_named_as_money(column) and share(column.values, re.compile(r"\d").search) > 0.5:
        column.is_unread_money = True
        column.reasons.append(guess("named like money, but its values do not read as amounts"))


def _is_named_as_money(column: DraftColumn) -> bool:
    # An empty column has only its name to go by, and `Debit card` will hold no amounts.
    if not column.filled:
        last = column.label.rpartition("_")[2]
        # A foreign amount often comes with its code and its rate.
        is_vague = last in _VAGUE or column.label_has(vocabulary.FOREIGN)
        return not is_vague and bool(vocabulary.MONEY.search(last))
    is_named = column.label_has(vocabulary.MONEY) or named_in(column.label)
    return bool(is_named) and not column.label_has(vocabulary.LABEL)


def _is_identifier(column: DraftColumn, found: list[Decimal]) -> bool:
    # Whole numbers that are padded, or all as long as each other, count nothing.
    is_whole = all(value == value.to_integral_value() and places(value) != 2 for value in found)
    distinct = set(column.filled)
    is_padded = any(re.fullmatch(r"0\d+|\d{16,}|\+\d{9,}", value) for value in distinct)
    is_even = len({*map(len, distinct)}) == 1 and all(re.fullmatch(r"\d{5,}", v) for v in distinct)
    sides = () if column.is_complete else (vocabulary.MONEY_IN, vocabulary.MONEY_OUT)
    is_even = is_even and not column.label_has(*sides)
    counts = (vocabulary.MONEY, vocabulary.MEASURE, vocabulary.CHANGE, vocabulary.BALANCE)
    is_count = column.label_has(*counts) or named_in(column.label)
    is_named = column.label_has(vocabulary.IDENTIFIER)
    return is_whole and (is_named or ((is_padded or is_even) and not is_count))


def _why_money(column: DraftColumn, found: list[Decimal], fitting: float) -> Reason | None:
    is_measure = column.label_has(vocabulary.MEASURE) and not column.label_has(vocabulary.PRICE)
    if is_measure or (column.filled and fitting < 0.5):
        return None
    if _is_named_as_money(column):
        return guess("money, by its name")
    if fitting > _NEARLY_ALL and share(column.values, CURRENCY.search) > 0.5:
        is_reference = all(re.fullmatch(r"[A-Z]{3}-?\d+", value) for value in column.filled)
        return None if is_reference else guess("money, by its currency")
    if fitting > _NEARLY_ALL and any(found) and all(places(value) == 2 for value in found if value):
        return guess("money, by its two decimals")
    return None
