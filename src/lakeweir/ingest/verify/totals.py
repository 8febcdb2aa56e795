"""Add up a delivery's numbers exactly, by currency, as its rows stream past."""

from collections.abc import Iterable
from decimal import Decimal
from functools import cache, partial, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lakeweir.core import limits
from lakeweir.ingest.binding import bound_columns
from lakeweir.ingest.ledger.records import Total
from lakeweir.ingest.readers import UnreadableError
from lakeweir.ingest.readers.buffers import Characters, characters
from lakeweir.project.rules.entities import Column, Currency, Entity
from lakeweir.project.rules.headers import answering
from lakeweir.project.values import numbers
from lakeweir.project.values.currencies import CURRENCIES_BY_EXPONENT

_NO_TEXT = pa.scalar(None, pa.string())


class Tally:
    def __init__(self, entity: Entity, columns: Iterable[str]) -> None:
        self._entity = entity
        self._columns = list(dict.fromkeys(columns))
        self._totals: dict[tuple[str, str | None], Total] = {}

    @property
    def totals(self) -> tuple[Total, ...]:
        return tuple(sorted(self._totals.values(), key=lambda t: (t.column, t.currency or "")))

    def add(self, rows: pa.Table) -> None:
        currencies = cache(partial(_currencies, self._entity, rows))
        for name in self._columns:
            currency = currencies(self._entity.currency_of(name))
            values = pa.table({"text": text_of(self._entity, rows, name), "currency": currency})
            if self._entity.columns[name].minor_units:
                self._add_minor_units(name, values)
            else:
                self._add_values(name, values)

    def _add_minor_units(self, name: str, values: pa.Table) -> None:
        for exponent, codes in CURRENCIES_BY_EXPONENT.items():
            is_of_these = pc.is_in(values["currency"], pa.array(codes))
            self._add_values(name, values.filter(is_of_these), exponent)
            values = values.filter(pc.invert(is_of_these))
        self._add_unreadable(name, values["currency"].filter(pc.is_valid(values["text"])))

    def _add_values(self, name: str, values: pa.Table, exponent: int = 0) -> None:
        column, mark = self._entity.columns[name], self._entity.file.decimal_mark
        if values["text"].null_count:
            values = values.filter(values["text"].is_valid())
        if all(_are_regular(part, column, mark) for part in characters(values["text"])):
            plain, others = values, values.slice(0, 0)
        else:
            plain, others = _split(values, _fitting(column, mark, exponent))
        if mark != ".":
            plain = plain.set_column(0, "text", pc.replace_substring(plain["text"], mark, "."))
        self._add_fitting(name, plain, exponent)
        if others.num_rows:
            self._add_others(name, others, exponent)

    def _add_fitting(self, name: str, values: pa.Table, exponent: int) -> None:
        column = self._entity.columns[name]
        exact = values["text"].cast(pa.decimal128(38, 0 if column.minor_units else column.decimals))
        groups = values.set_column(0, "value", exact).group_by("currency", use_threads=False)
        for group in groups.aggregate([("value", "sum")]).to_pylist():
            amount = numbers.in_major_units(group["value_sum"], exponent)
            self._add(Total(column=name, currency=group["currency"], sum=amount))

    def _add_others(self, name: str, values: pa.Table, exponent: int) -> None:
        column = self._entity.columns[name]
        may_have_sign = column.type == "money" and not column.minor_units
        rewritten = _as_plain(values, self._entity.file.decimal_mark, money=may_have_sign)
        self._add_unreadable(name, values["currency"].filter(pc.is_null(rewritten)))
        plain = values.set_column(0, "text", rewritten)
        fitting, unfit = _split(plain, _fitting(column, ".", exponent))
        self._add_fitting(name, fitting, exponent)
        for group in unfit.group_by("currency").aggregate([("text", "list")]).to_pylist():
            as_written = numbers.exact_sum(map(Decimal, group["text_list"]))
            amount = numbers.in_major_units(as_written, exponent)
            self._add(Total(column=name, currency=group["currency"], sum=amount, unfit=amount))

    def _add_unreadable(self, name: str, currencies: pa.Array) -> None:
        for group in pc.value_counts(currencies).to_pylist():
            self._add(Total(column=name, currency=group["values"], unreadable=group["counts"]))

    def _add(self, more: Total) -> None:
        key = (more.column, more.currency)
        if key not in self._totals and len(self._totals) == limits.TOTALS.most:
            raise UnreadableError(f"has {limits.TOTALS}, one for each currency of {more.column}")
        total = self._totals.get(key) or Total(column=more.column, currency=more.currency)
        self._totals[key] = total.changed(
            sum=numbers.exact_sum([total.sum, more.sum]),
            unfit=numbers.exact_sum([total.unfit, more.unfit]),
            unreadable=total.unreadable + more.unreadable,
        )


def text_of(entity: Entity, rows: pa.Table, name: str) -> pa.Array:
    """Return a declared column's text, as Silver will read it."""
    column = entity.columns[name]
    text = _signed(reduce(_joined, (_bound(rows, part) for part in entity.parts(name))), column)
    return text.fill_null(column.default) if column.default else text


def with_signs(entity: Entity, rows: pa.Table) -> pa.Table:
    """Replace each word that `signs` lists with a plus or a minus."""
    for name, column in entity.read_columns.items():
        for bound in bound_columns(entity, name, rows.column_names[2:]) if column.signs else ():
            at = rows.column_names.index(bound)
            rows = rows.set_column(at, bound, _signed(rows[bound], column))
    return rows


def _signed(text: pa.Array, column: Column) -> pa.Array:
    has_words = column.signs and pc.any(pc.match_substring_regex(text, "[A-Za-z]")).as_py()
    for pattern, replacement in numbers.sign_rules(column.signs) if has_words else ():
        text = pc.replace_substring_regex(text, pattern, replacement.replace("$", "\\"))
    return text


def _currencies(entity: Entity, rows: pa.Table, currency: Currency | None) -> pa.Array:
    if currency is None:
        return pa.nulls(rows.num_rows, pa.string())
    if currency.column:
        return pc.utf8_upper(text_of(entity, rows, currency.column))
    return pa.repeat(currency.code, rows.num_rows)


def _bound(rows: pa.Table, bindings: list[str]) -> pa.Array:
    if not (bound := answering(bindings, rows.column_names[2:])):
        return pa.nulls(rows.num_rows, pa.string())
    return reduce(pc.coalesce, (rows[column] for column in sorted(bound)))


def _joined(first: pa.Array, second: pa.Array) -> pa.Array:
    return pc.coalesce(pc.binary_join_element_wise(first, second, " "), first, second)


def _fitting(column: Column, mark: str, exponent: int) -> str:
    """Return a pattern for the plain numbers that the column's type holds exactly."""
    whole = column.precision - column.decimals
    if not column.minor_units:
        return numbers.plain(mark, column.decimals, f"0*[0-9]{{1,{whole}}}")
    kept = min(exponent, column.decimals)
    return f"-?0*[0-9]{{1,{whole + kept}}}" + "0" * (exponent - kept)


def _are_regular(text: Characters, column: Column, mark: str) -> bool:
    """A fast check that all values are like -12.50, with exactly the column's decimals."""
    if column.minor_units or not len(text.codes):
        return False
    is_negative, fraction = text.firsts == ord("-"), column.decimals and column.decimals + 1
    whole = text.lengths - is_negative - fraction
    if whole.min() < 1 or whole.max() > column.precision - column.decimals:
        return False
    if fraction and (text.codes.take(text.edges[1:] - fraction) != ord(mark)).any():
        return False
    signs_and_marks = np.count_nonzero(is_negative) + (len(whole) if fraction else 0)
    return bool(np.count_nonzero(text.codes - ord("0") > 9) == signs_and_marks)


def _split(values: pa.Table, pattern: str) -> tuple[pa.Table, pa.Table]:
    """Split the values into those that match and those that do not. Empty ones are in neither."""
    matches = _matches(values["text"], pattern)
    if pc.all(matches, skip_nulls=False).as_py():
        return values, values.slice(0, 0)
    return values.filter(matches), values.filter(pc.invert(matches))


def _as_plain(values: pa.Table, mark: str, *, money: bool) -> pa.Array:
    """Rewrite each value as a plain number, or null. `weir_plain_number` does the same in SQL."""
    text, currency = values["text"], values["currency"]
    shape = pc.replace_substring_regex(text, numbers.digits(mark), "0")
    readable = _matches(shape, numbers.shapes(money=money))
    if money:
        sign = pc.struct_field(pc.extract_regex(text, f"(?P<sign>{numbers.CURRENCY})"), "sign")
        pair = pc.binary_join_element_wise(sign, currency, "")
        agrees = pc.or_(
            pc.equal(sign, currency), pc.is_in(pair, pa.array(numbers.agreeing_signs()))
        )
        readable = pc.and_(readable, pc.or_(pc.is_null(sign), pc.fill_null(agrees, False)))
    number = pc.replace_substring(pc.replace_substring_regex(text, f"[^0-9{mark}]", ""), mark, ".")
    number = pc.replace_substring_regex(number, "[.]0*$|([.][0-9]*[1-9])0+$", r"\1")
    lead = pc.if_else(pc.match_substring_regex(text, numbers.NEGATIVE), "-0", "0")
    return pc.if_else(readable, pc.binary_join_element_wise(lead, number, ""), _NO_TEXT)


def _matches(text: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(text, f"^(?:{pattern})$")
