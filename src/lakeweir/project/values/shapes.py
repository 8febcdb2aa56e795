"""Recognise numbers and dates in text. This is only evidence: Silver decides what is accepted."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from functools import lru_cache

from lakeweir.project.values import numbers
from lakeweir.project.values.currencies import EXPONENTS

_PLAIN = {mark: re.compile(f"-?[0-9]+(?:[{mark}][0-9]+)?") for mark in ".,"}
_DIGITS = {mark: re.compile(numbers.digits(mark)) for mark in ".,"}
_AROUND_DIGITS = re.compile(numbers.shapes(money=True))
MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_YEAR = r"(?:\d{4}|\d\d)"
_CLOCK = r"(?P<clock>\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?)"
_ZONE = r"(?: ?(?P<zone>(?:utc|gmt)?[-+]\d\d(?::?\d\d)?|[a-z]{1,5}))?"
_WEEKDAY = "(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*"
_REMARK = rf"[ ]*\([^:]*\)|[ ]+{_WEEKDAY}|[ ]+[a-z][a-z ]{{3,}}:?[ ]\d+[-/.][-/.\d]+"
"""Words after a date, as in `01/16/2026 as of 01/15/2026`. The first date is the one read."""

CURRENCY = re.compile(numbers.CURRENCY)
CLOCK = re.compile(_CLOCK + _ZONE, re.IGNORECASE)
MOMENT = re.compile(
    rf"""(?:{_WEEKDAY},?\s+)?
    (?: \d{{4}}[-/.](?:\d\d?|{MONTH})[-/.]\d\d?\.?
      | \d{{4}}年\d\d?月\d\d?日
      | (?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.](?P<year>{_YEAR})\.?
      | \d\d?(?:st|nd|rd|th)?[-/.\s]*{MONTH}[-/.,\s]*(?P<year_in_words>{_YEAR})
      | {MONTH}[-/.\s]+\d\d?(?:st|nd|rd|th)?[-/,\s]+\d{{4}}
    )(?:(?:T|,?\s+){(_CLOCK + _ZONE).replace(" ", "[ ]")}|{_REMARK})?""",
    re.IGNORECASE | re.VERBOSE,
)


@lru_cache(maxsize=1024)
def number(text: str, mark: str) -> Decimal | None:
    """Parse a number, keeping as many decimal places as were written, or return None."""
    if _PLAIN[mark].fullmatch(text):
        return Decimal(text.replace(",", "."))
    digits = _DIGITS[mark].search(text)
    if not (digits and _AROUND_DIGITS.fullmatch(text.replace(digits[0], "0", 1))):
        return None
    if (code := re.search("[A-Z]{3}", text)) and code[0] not in EXPONENTS:
        return None  # ORD-2201 is a reference, and no amount in ORD.
    sign = "-" if re.search(numbers.NEGATIVE, text) else ""
    return Decimal(sign + re.sub(f"[^0-9{mark}]", "", digits[0]).replace(",", "."))


def with_sign(text: str, signs: Mapping[str, str]) -> str:
    """Replace a word such as CR or DR with its sign: `60.00 DR` becomes `-60.00`."""
    for pattern, replacement in numbers.sign_rules(signs):
        text = re.sub(pattern, replacement.replace("$", "\\"), text)
    return text


def places(value: Decimal) -> int:
    return -int(value.as_tuple().exponent)


def is_figure(text: str) -> bool:
    """Whether text is a number, with either decimal mark, or a date."""
    return any(number(text, mark) is not None for mark in ".,") or bool(MOMENT.fullmatch(text))


def share(values: Iterable[str | None], fits: Callable[[str], object]) -> float:
    """Return the share of the filled values that fit, or 0 if none is filled."""
    counts = Counter(filter(None, values))
    return sum(times for value, times in counts.items() if fits(value)) / (counts.total() or 1)
