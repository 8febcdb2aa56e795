"""Patterns for the ways that numbers are written, shared by intake's totals and Silver's casts.

The patterns hold no backslash, and mean the same in RE2 (DuckDB, Arrow) and Java (Spark).
"""

from collections.abc import Iterable, Mapping
from decimal import MAX_EMAX, MAX_PREC, Context, Decimal
from functools import reduce

CURRENCY_SIGNS = {
    "£": ("GBP", "EGP", "FKP", "GIP", "SHP"),
    "€": ("EUR",),
    "$": ("USD", "ARS", "AUD", "CAD", "CLP", "COP", "HKD", "MXN", "NZD", "SGD", "TWD"),
    "¥": ("JPY", "CNY"),
    "円": ("JPY",),
    "₹": ("INR",),
    "₩": ("KRW",),
    "₺": ("TRY",),
    "₪": ("ILS",),
    "₽": ("RUB",),
    "₴": ("UAH",),
    "₫": ("VND",),
    "฿": ("THB",),
    "원": ("KRW",),
    "TL": ("TRY",),
    "Ft": ("HUF",),
    "Rp": ("IDR",),
    "R$": ("BRL",),
    "kr": ("DKK", "ISK", "NOK", "SEK"),
    "Kč": ("CZK",),
    "zł": ("PLN",),
}
_SPACES = " \u00a0\u202f"
_ANY_SIGN = "|".join(sign.replace("$", "[$]") for sign in CURRENCY_SIGNS)

CURRENCY = f"[A-Z]{{3}}|{_ANY_SIGN}"
NEGATIVE = "(?:(?:^|[^-.,])-|[−(△▲])"
"""A sign of a negative number. A dash after the decimal mark, as in `90,-`, means no cents."""
DASH_FOR_ZERO = f"(?:{CURRENCY})[{_SPACES}]*-|-[{_SPACES}]*(?:{CURRENCY})"
"""Zero in Excel's Accounting format. A dash without a currency may mean "not known"."""
DIRECTIONS = [
    *({"dr", "cr"}, {"db", "cr"}, {"dbit", "crdt"}, {"+", "-"}),
    *({"soll", "haben"}, {"af", "bij"}, {"debe", "haber"}),
]
"""Pairs of words that can only mean a sign. Debit and credit are absent: they also name cards."""
# Python's own arithmetic rounds decimals to 28 digits.
_EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX)


def plain(mark: str, scale: int, whole: str = "[0-9]+") -> str:
    """Return the regex for a plain number such as `-1234.50`, which can be cast as it is."""
    return f"-?{whole}(?:[{mark}][0-9]{{1,{scale}}})?" if scale else f"-?{whole}"


def digits(mark: str) -> str:
    """Return the pattern of a number without sign or currency, its thousands properly grouped."""
    thousands = ("," if mark == "." else ".", _SPACES, "'’")
    grouped = "|".join(f"(?:[{separator}][0-9]{{3}})+" for separator in thousands)
    lakhs = "[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}|" if mark == "." else ""
    whole = f"{lakhs}[1-9][0-9]{{0,2}}(?:{grouped})|[0-9]+"
    return f"(?:{whole})(?:[{mark}](?:--?|[–—]|[0-9]*))?|[{mark}][0-9]+"


def shapes(*, money: bool) -> str:
    """Return the regex for a number's signs and currency, with its digits as 0: `-0`, `(£0)`."""
    gap, currency = f"[{_SPACES}]?", f"(?:{CURRENCY})"
    body = f"(?:0|{currency}{gap}0|0{gap}{currency})" if money else "0"
    # In ¥1,200- the dash may only close the amount, so it is not read at all.
    before_a_dash = body.replace("|¥", "", 1)
    forms = [f"[-−+△▲]?{gap}{body}", f"{before_a_dash}{gap}[-−]", f"[(]{body}[)]"]
    forms += ["'[-+]0", '="-?0"']  # As guarded against a spreadsheet.
    if money:
        forms += [
            f"{currency}{gap}(?:[-−+]0|[(]0[)])",
            f"(?:0[-−]|[(]0[)]){gap}{currency}",
            DASH_FOR_ZERO,
        ]
    return "|".join(forms)


def sign_rules(signs: Mapping[str, str]) -> list[tuple[str, str]]:
    """Return the patterns and replacements that turn `60.00 DR` or `Dr. 60.00` into `-60.00`."""
    rules = []
    for word, sign in signs.items():
        # The D of USD is no word of its own.
        after = f"(?i)^(?:(.*[^A-Z({_SPACES}])[{_SPACES}]*|(.*[A-Z])[{_SPACES}]+)[(]?{word}[.)]?$"
        before = f"(?i)^{word}[.]?[{_SPACES}]*([^A-Z.{_SPACES}].*)$"
        rules += [(after, f"{sign}$1$2"), (before, f"{sign}$1")]
    return rules


def agreeing_signs() -> list[str]:
    """Return each currency sign joined to a currency that uses it, as `£GBP`."""
    return [sign + code for sign, codes in CURRENCY_SIGNS.items() for code in codes]


def exact_sum(values: Iterable[Decimal | int]) -> Decimal:
    return reduce(_EXACT.add, values, Decimal(0))


def in_major_units(count: Decimal, exponent: int) -> Decimal:
    return _EXACT.scaleb(count, -exponent)
