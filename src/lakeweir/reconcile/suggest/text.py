"""Finds the references and the names in a line's text."""

import re
import unicodedata

_DATE_OR_AMOUNT = re.compile(r"\b(\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{2,4}|\d+\.\d\d)\b")
_CODE = re.compile(r"\b(?=[a-z/-]{0,20}\d)[a-z\d]+(?:[-/][a-z\d]+)*")
_NUMBER = re.compile(r"\d+")
_WORD = re.compile(r"\b[^\W\d]{2,}\b")
_PUNCTUATION = re.compile(r"[\W_]+")
_ACCENT = re.compile("[\u0300-\u036f']")
_FEWEST_DIGITS = 3
_MOST_CHARACTERS = 1000
_FILLER = frozenset(
    _WORD.findall(
        "ltd limited plc llp llc inc co company corp gmbh ag bv sa sarl the and of for from to "
        "mr mrs ms dr inv invoice invoices ref reference no order payment payments pay paid pmt "
        "receipt deposit transfer tfr trf bank bacs bgc fpi fps chaps sepa ach wire faster direct "
        "credit debit card cash cheque online open unpaid pending captured settled sale refund"
    )
)


def plain(text: str) -> str:
    """Return the text in lower case, without accents."""
    text = text[:_MOST_CHARACTERS].casefold().replace("_", " ")
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text))


def squeezed(text: str) -> str:
    return _PUNCTUATION.sub("", text)


def references_in(text: str) -> set[str]:
    """Return the references in plain text, in a form that ignores prefixes and leading zeros."""
    found: set[str] = set()
    for code in _CODE.findall(_DATE_OR_AMOUNT.sub(" ", text)):
        numbers = _NUMBER.findall(code)
        # The first parts of 2026-0042 are a series, but 1165/1166 is a list.
        is_list = (
            len(numbers) > 1
            and len(set(map(len, numbers))) == 1
            and numbers[0][:2] == numbers[1][:2]
        )
        own = numbers if is_list else (numbers[-1], "".join(numbers))
        found.update(each.lstrip("0") for each in own if len(each) >= _FEWEST_DIGITS)
        if not code.isdigit() and (len(numbers) > 1 or len(numbers[0]) < _FEWEST_DIGITS):
            found.add(squeezed(code))
    return found - {""}


def words_in(text: str) -> tuple[str, ...]:
    """Return the words in plain text that could be part of a name."""
    return tuple(word for word in _WORD.findall(text) if word not in _FILLER)
