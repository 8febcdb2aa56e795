"""SQL that turns one declared column from Bronze's text into a typed value, in these steps:

amount__text     as delivered
amount__plain    in one plain format, or null if it is no number at all
amount           typed, or null if something would be lost
amount__reason   why there was text, and there is no value
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from lakeweir.core.dialect import Dialect
from lakeweir.project.rules.entities import NUMBERS, TIMES, Column, Entity
from lakeweir.project.rules.expressions import inputs
from lakeweir.project.rules.headers import answering, normalise
from lakeweir.project.values.currencies import ISO_CODES
from lakeweir.project.values.numbers import CURRENCY_SIGNS
from lakeweir.transform.silver.fragments import NO_TEXT, Branch, among, case, fault
from lakeweir.transform.silver.numbers import (
    NumberText,
    exact_number,
    from_minor_units,
    has_exponent,
    minor_unit,
)
from lakeweir.transform.silver.times import TimeText

_TRUE, _FALSE = ("true", "1", "y", "yes", "t"), ("false", "0", "n", "no", "f")


@dataclass(frozen=True)
class Staged:
    sql: Dialect
    name: str
    entity: Entity
    zone: str

    @property
    def rules(self) -> Column:
        return self.entity.columns[self.name]

    @cached_property
    def is_id(self) -> bool:
        """Whether the column is part of the key, or a key column is computed from it."""
        entity = self.entity
        computes = filter(None, (entity.columns[name].compute for name in entity.key))
        return self.name in entity.key or any(self.name in inputs(entity, c) for c in computes)

    @property
    def value(self) -> str:
        return self.sql.name(self.name)

    @property
    def sql_type(self) -> str:
        if self.rules.type in ("decimal", "money"):
            return f"decimal({self.rules.precision}, {self.rules.scale})"
        return {"text": "string", "integer": "bigint"}.get(self.rules.type, self.rules.type)

    @property
    def as_time(self) -> TimeText:
        return TimeText(self.sql, self.step("text"), self.step("plain"), self.entity.file)

    def step(self, name: str) -> str:
        return self.sql.name(f"{self.name}__{name}")

    def fault(self, reason: str, detail: str, value: str = "") -> str:
        return fault(self.sql, reason, self.name, detail, value)

    def bound(self, headers: Collection[str]) -> str:
        """Return SQL for the column's raw text, from whichever of its headers Bronze has."""

        def first_of(bindings: list[str], *last: str) -> str:
            found = [*map(self.sql.name, sorted(answering(bindings, headers))), *last]
            return f"coalesce({', '.join(found)})" if found[1:] else next(iter(found), NO_TEXT)

        if self.rules.join:
            parts = ", ".join(map(first_of, self.entity.parts(self.name)))
            return f"nullif(concat_ws(' ', {parts}), '')"
        default = [self.sql.text(self.rules.default)] if self.rules.default else []
        return first_of(self.entity.bindings(self.name), *default)

    def plain(self) -> str | None:
        rules = self.rules
        if rules.epoch or rules.minor_units:
            # A count of pence with a pound sign is one or the other by mistake.
            return self._as_number(None).plain(0)
        if rules.type in TIMES:
            return self.as_time.as_iso()
        if rules.type in NUMBERS:
            return self._as_number(self._currency).plain(rules.decimals)
        return None

    def unit(self) -> str | None:
        """Return SQL for the worth of one minor unit, such as 0.01, if `minor_units` is set."""
        return minor_unit(self.sql, self._currency or NO_TEXT) if self.rules.minor_units else None

    def typed(self) -> str:
        sql, rules, text = self.sql, self.rules, self.step("text")
        match rules.type:
            case "text" if rules.allowed:
                # Any other value is left as it is, for NOT_ALLOWED to quote.
                declared = ((sql.lower(each), each) for each in map(sql.text, rules.allowed))
                return case(*declared, otherwise=text, of=sql.lower(text))
            case "text" if self.name in self.entity.currency_columns:
                return f"upper({text})"
            case "text" if self.is_id:
                # A spreadsheet shows a long id as 1.23457E+15, and saves it so.
                is_intact = f"instr({text}, '+') = 0 or not {has_exponent(sql, text, '[+]')}"
                return case((is_intact, text))
            case "text":
                return text
            case "boolean":
                # DuckDB would make a join of a long `in`, even for a query of other columns.
                words = (pair for both in zip(_TRUE, _FALSE, strict=True) for pair in both)
                truths = ((f"'{word}'", str(word in _TRUE).lower()) for word in words)
                return case(*truths, of=f"lower({text})")
            case "date":
                return self.as_time.date()
            case "timestamp" if rules.epoch:
                return self.as_time.from_epoch(rules.epoch)
            case "timestamp":
                return self.as_time.timestamp(self.zone)
            case "money" if rules.minor_units:
                return from_minor_units(self.step("plain"), self.step("unit"), self.sql_type)
            case _:
                return exact_number(self.step("plain"), self.sql_type, rules.decimals)

    @property
    def can_be_unreadable(self) -> bool:
        """Whether typing the column can fail. It cannot for text, unless the text is an id."""
        return not self.rules.compute and (self.rules.type != "text" or self.is_id)

    def reason(self) -> str | None:
        if not self.can_be_unreadable:
            return None
        reasons, otherwise = self._reasons()
        is_fine = f"{self.value} is not null or {self.step('text')} is null"
        return case((is_fine, "null"), *reasons, otherwise=otherwise)

    def _reasons(self) -> tuple[list[Branch], str]:
        rules, plain = self.rules, self.step("plain")
        if rules.epoch:
            return [(self.as_time.is_epoch(rules.epoch), "'LOST_PRECISION'")], "'BAD_VALUE'"
        if rules.type in TIMES:
            return self.as_time.reasons(self.zone if rules.type == "timestamp" else None)
        if rules.type not in NUMBERS:
            return [], "'BAD_VALUE'"
        reasons = [(f"{plain} is null", "'BAD_VALUE'")]
        if rules.minor_units:
            reasons.append((f"{self.step('unit')} is null", "'UNKNOWN_CURRENCY'"))
        return reasons, "'LOST_PRECISION'"

    def is_no_currency(self) -> str | None:
        """Return a condition for an invalid currency code, or None if no such check is needed."""
        sql, rules, entity = self.sql, self.rules, self.entity
        if self.name not in entity.currency_columns:
            return None
        if rules.allowed or rules.pattern:
            # These may let in what ISO 4217 lacks, but never a sign beside its currency.
            listed = {value.upper() for value in rules.allowed}
            signs = [
                (sql.text(sign.upper()), "true")
                for sign, codes in CURRENCY_SIGNS.items()
                if rules.pattern or (sign.upper() in listed and not listed.isdisjoint(codes))
            ]
            is_sign = case(*signs, otherwise="false", of=f"upper({self.value})")
            return f"({is_sign})" if signs else None
        fixed = (entity.currency, *(column.currency for column in entity.columns.values()))
        codes = sorted(ISO_CODES | {each.code for each in fixed if each and each.code})
        # The commonest are tried first, which spares most rows the long search.
        is_common = among(sql, self.value, ("EUR", "GBP", "USD"))
        is_code = case((is_common, "true"), otherwise=sql.matches(self.value, "|".join(codes)))
        return f"not {is_code}"

    def is_not_listed(self) -> str:
        literal = self.sql.text if self.rules.type == "text" else str
        return f"{self.value} not in ({', '.join(map(literal, self.rules.allowed))})"

    def _as_number(self, currency: str | None) -> NumberText:
        mark, signs = self.entity.file.decimal_mark, dict[str, str](self.rules.signs)
        return NumberText(self.sql, self.step("text"), mark, signs, currency)

    @property
    def _currency(self) -> str | None:
        """SQL for its currency, if it has one: a fixed code, or a column."""
        currency = self.entity.currency_of(self.name)
        if currency and currency.column:
            return f"upper({self.sql.name(f'{currency.column}__text')})"
        return self.sql.text(currency.code) if currency and currency.code else None


def declared_headers(entity: Entity) -> list[str]:
    """Return the Bronze column names to expect if the sender's headers match the rules."""
    read = entity.read_columns.items()
    return [normalise(h) for name, column in read for h in column.join or column.headers or [name]]


def staged_columns(sql: Dialect, entity: Entity, zone: str) -> dict[str, Staged]:
    return {name: Staged(sql, name, entity, zone) for name in entity.columns}
