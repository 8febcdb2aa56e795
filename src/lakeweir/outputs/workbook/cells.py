"""Keeps text from being changed by a spreadsheet, and recognises values that one has changed."""

import math
import re
from collections.abc import Container
from decimal import Decimal

_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_LIKE_A_VALUE = re.compile(
    rf"[=+\-@].*|true|false|(?=.*\d)(?:[\W\d]|[etz]|[ap]m?|(?:{_MONTH})[a-z]*+)++", re.I | re.S
)
_DIGITS_SHOWN = 10


def is_like_a_value(text: str) -> bool:
    """Whether a spreadsheet may take this text for a formula, a number, a date or a truth value."""
    return bool(_LIKE_A_VALUE.fullmatch(text))


def guarded(text: str) -> str:
    """Put an apostrophe before a text that must come back from a CSV file as it was."""
    return f"'{text}" if is_like_a_value(text.lstrip("'")) else text


def unguarded(text: str) -> str:
    return text.removeprefix("'") if is_like_a_value(text.lstrip("'")) else text


def gist(text: str | None) -> str:
    """Return a text without what a save may change: its spacing, and a guarding apostrophe."""
    return " ".join((text or "").lstrip("'").split())


def letters(text: str) -> str:
    """Return the ASCII letters and digits of a text, which survive any encoding."""
    return re.sub("[^a-z0-9]", "", text.lower())


def could_be_key(cell: str, key: str, all_keys: Container[str]) -> bool:
    """Whether a cell could be what a spreadsheet made of `key`. `all_keys` are as `letters`."""
    if letters(cell) == letters(key):
        return True
    if not is_like_a_value(key):
        return False
    if (found := _number(cell)) is not None and (expected := _number(key)) is not None:
        return _is_close(cell, found, expected)
    return letters(cell) not in all_keys


def could_be_amount(cell: str, amount: Decimal) -> bool:
    """Whether a cell could show this amount, in any country's way of writing numbers."""
    if (number := _number(cell)) is not None and _is_close(cell, number, float(amount)):
        return True
    if re.fullmatch(r"-?\d+(\.\d\d?)?", cell):  # It can be read in only that one way.
        return False
    found, expected = (re.sub(r"\D", "", text).strip("0") for text in (cell, f"{amount:f}"))
    return found == expected or len(expected) > _DIGITS_SHOWN


def _is_close(cell: str, found: float, expected: float) -> bool:
    """Allow for a spreadsheet's 15 digits, or for the three that it shows in 1.23E+18."""
    return math.isclose(found, expected, rel_tol=0.01 if "e" in cell.lower() else 1e-14)


def _number(text: str) -> float | None:
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
