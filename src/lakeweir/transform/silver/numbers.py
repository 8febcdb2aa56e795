"""SQL that reads a number from text. Both engines round silently, so the text is checked first."""

from dataclasses import dataclass
from decimal import Decimal

from lakeweir.core.dialect import Dialect
from lakeweir.project.values import numbers
from lakeweir.project.values.currencies import CURRENCIES_BY_EXPONENT
from lakeweir.transform.silver.fragments import among, case, hang

_TRAILING_ZEROS = ("[.]0*$|([.][0-9]*[1-9])0+$", "$1")


@dataclass(frozen=True)
class NumberText:
    """Builds the SQL that reads numbers from a text column."""

    sql: Dialect
    text: str
    mark: str
    signs: dict[str, str]
    """Words that stand for a sign, such as CR and DR, each mapped to `+` or `-`."""
    currency: str | None
    """SQL for its currency, if any. A currency sign in the text must agree with it."""

    def plain(self, scale: int) -> str:
        """Return SQL for the text in the form `-1234.5`, or null if it is not a number."""
        sql, text, mark = self.sql, self.text, self.mark
        thousands = "," if mark == "." else "."
        grouped = numbers.plain(mark, scale, f"[1-9][0-9]{{0,2}}(?:[{thousands}][0-9]{{3}})+")
        ungrouped = f"replace({text}, '{thousands}', '')"
        return case(
            (sql.matches(text, numbers.plain(mark, scale)), self._with_point(text)),
            (sql.matches(text, grouped), self._with_point(ungrouped)),
            (self._is_formatted_number, self._unformatted),
        )

    def _with_point(self, text: str) -> str:
        return text if self.mark == "." else f"replace({text}, ',', '.')"

    @property
    def _signed(self) -> str:
        return self.sql.rewrite(self.text, numbers.sign_rules(self.signs))

    @property
    def _is_formatted_number(self) -> str:
        """SQL for whether the text is a formatted number, such as `(1 234.50)` or `£5`."""
        sql, currency = self.sql, self.currency
        shape = sql.rewrite(self._signed, [(numbers.digits(self.mark), "0")])
        is_number = sql.matches(shape, numbers.shapes(money=bool(currency)))
        if not currency:
            return is_number
        sign = f"regexp_extract({self._signed}, {sql.text(numbers.CURRENCY)}, 0)"
        agrees = among(sql, f"{sign} || {currency}", numbers.agreeing_signs())
        return f"{is_number}\nand " + hang(f"(\n{sign} in ('', {currency})\nor {agrees}") + "\n)"

    @property
    def _unformatted(self) -> str:
        sql = self.sql
        is_negative = sql.matches(self._signed, f".*{numbers.NEGATIVE}.*")
        rules = [(f"[^0-9{self.mark}]", ""), (",", "."), _TRAILING_ZEROS]
        digits = sql.rewrite(self._signed, rules)
        return hang(case((is_negative, "'-0'"), otherwise="'0'") + f"\n|| {digits}")


def exact_number(plain: str, sql_type: str, scale: int = 0) -> str:
    """Return SQL that casts text to a number, giving null if a digit would be lost."""
    fits = f"instr({plain}, '.') = 0 or length({plain}) - instr({plain}, '.') <= {scale}"
    return case((fits, f"try_cast({plain} as {sql_type})"))


def minor_unit(sql: Dialect, currency: str) -> str:
    """Return SQL for the worth of one minor unit, which is null for an unknown currency."""
    worths = CURRENCIES_BY_EXPONENT.items()
    return case(*((among(sql, currency, codes), f"{Decimal(10) ** -e:.4f}") for e, codes in worths))


def from_minor_units(plain: str, unit: str, sql_type: str) -> str:
    exact = f"({exact_number(plain, 'decimal(22, 0)')} * {unit})"
    fitted = f"try_cast({exact} as {sql_type})"
    return case((f"{fitted} = {exact}", fitted))


def has_exponent(sql: Dialect, text: str, sign: str = "[-+]") -> str:
    return sql.matches(text, f"-?[0-9](?:[.,][0-9]+)?[Ee]{sign}[0-9]{{2,3}}")
