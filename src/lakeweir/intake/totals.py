"""Exact totals of a delivery's numbers, by currency, taken as its rows stream past."""

from collections.abc import Iterable
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

from lakeweir.intake.binding import bound_columns
from lakeweir.intake.ledger import Total
from lakeweir.project import numbers
from lakeweir.project.rules import Column, Entity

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
        for name in self._columns:
            column = self._entity.columns[name]
            values = pa.table(
                {"text": self._text(rows, name), "currency": self._currency(rows, name)}
            )
            mark = self._entity.file.decimal_mark
            plain, others = _split(values, _fitting(column, mark))
            if mark != ".":
                plain = plain.set_column(0, "text", pc.replace_substring(plain["text"], mark, "."))
            self._add_fitting(name, plain)
            if others.num_rows:
                self._add_others(name, others)

    def _add_fitting(self, name: str, values: pa.Table) -> None:
        exact = values["text"].cast(pa.decimal128(38, self._entity.columns[name].decimals))
        groups = values.set_column(0, "value", exact).group_by("currency", use_threads=False)
        for group in groups.aggregate([("value", "sum")]).to_pylist():
            self._add(Total(column=name, currency=group["currency"], sum=group["value_sum"]))

    def _add_others(self, name: str, values: pa.Table) -> None:
        column = self._entity.columns[name]
        respelled = _respell(values, self._entity.file.decimal_mark, money=column.type == "money")
        unreadable = pc.value_counts(values["currency"].filter(pc.is_null(respelled)))
        for group in unreadable.to_pylist():
            self._add(Total(column=name, currency=group["values"], unreadable=group["counts"]))
        fitting, unfit = _split(values.set_column(0, "text", respelled), _fitting(column, "."))
        self._add_fitting(name, fitting)
        for group in unfit.group_by("currency").aggregate([("text", "list")]).to_pylist():
            amount = numbers.exact_sum(map(Decimal, group["text_list"]))
            self._add(Total(column=name, currency=group["currency"], sum=amount, unfit=amount))

    def _add(self, more: Total) -> None:
        key = (more.column, more.currency)
        total = self._totals.get(key) or Total(column=more.column, currency=more.currency)
        self._totals[key] = total.model_copy(
            update={
                "sum": numbers.exact_sum([total.sum, more.sum]),
                "unfit": numbers.exact_sum([total.unfit, more.unfit]),
                "unreadable": total.unreadable + more.unreadable,
            }
        )

    def _text(self, rows: pa.Table, name: str) -> pa.Array:
        bound = bound_columns(self._entity, name, rows.column_names[2:])
        if not bound:
            return pa.nulls(rows.num_rows, pa.string())
        return pc.coalesce(*(rows[column] for column in sorted(bound)))

    def _currency(self, rows: pa.Table, name: str) -> pa.Array:
        entity = self._entity
        if entity.columns[name].type != "money":
            return pa.nulls(rows.num_rows, pa.string())
        if entity.currency_column:
            return pc.utf8_upper(self._text(rows, entity.currency_column))
        return pa.repeat(entity.currency_code, rows.num_rows)


def _fitting(column: Column, mark: str) -> str:
    """A plain number that the column's type holds exactly."""
    whole = f"0*[0-9]{{1,{column.precision - column.decimals}}}"
    return numbers.plain(mark, column.decimals, whole)


def _split(values: pa.Table, pattern: str) -> tuple[pa.Table, pa.Table]:
    """The values that match, and those that do not. Empty ones are in neither."""
    matches = _matches(values["text"], pattern)
    return values.filter(matches), values.filter(pc.invert(matches))


def _respell(values: pa.Table, mark: str, *, money: bool) -> pa.Array:
    """Each value as a plain number, or null. `weir_plain_number` is the same rule in SQL."""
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
