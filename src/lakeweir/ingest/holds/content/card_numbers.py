"""Find the long numbers in a text, and tell which could be the number of a payment card."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from lakeweir.project.rules.headers import normalise


class Label(Enum):
    """What a header, or the words before a number, call it."""

    NONE = auto()
    CARD = auto()
    ID = auto()
    """An id, in whose place a sender may still have put card numbers."""
    LOOKALIKE = auto()
    """Something that is numbered as cards are, such as a gift card."""


class Kind(NamedTuple):
    """How a number is written. Numbers of one kind in one column are judged together."""

    label: Label
    length: int
    is_grouped: bool


_ISSUERS = {
    "4": (13, 16, 19),  # Visa
    "5[1-5]|222[1-9]|22[3-9]|2[3-6]|27[01]|2720": (16,),  # Mastercard
    "3[47]": (15,),  # American Express
    "30[0-5]|3[689]": (14, 16),  # Diners Club
    "352[89]|35[3-8]": (16, 19),  # JCB
    "6011|64[4-9]|65|62": (16, 17, 18, 19),  # Discover and UnionPay
    "5018|5020|5038|5893|6304|6759|676[1-3]": (16, 18, 19),  # Maestro
    "220[0-4]|508|60[6-8]": (16,),  # Mir and RuPay
}
_ISSUED = {
    length: re.compile("|".join(start for start, lengths in _ISSUERS.items() if length in lengths))
    for length in range(13, 20)
}
_DOUBLED = str.maketrans("0123456789", "0246813579")

_NUMBER = re.compile(
    r"""
    \b[A-Z]{2}\d\d(?:\ [A-Z\d]{4}){3,7}\b  # An IBAN, which is matched only to pass over it.
    | (?<![\w+])(?<!\d[.,])
      (?P<number>
        \d{13,19}
        | (?<!(?<![/.-])\d{4}\ )\d{4}(?P<gap>[ -])
          (?:\d{6}(?P=gap)\d{4,5} | \d{4}(?P=gap)\d{4}(?P=gap)\d{4}(?P<tail>(?P=gap)\d{3})?)
          (?!(?P=gap)\d{4})
      )
      (?!\w|[.,](?!0\b)\d)
    """,
    re.ASCII | re.VERBOSE,
)
_JOINED_BEFORE, _JOINED_AFTER = re.compile(r"\w[-/]$"), re.compile(r"-\w")
_ANY_LONG = re.compile(r"\d(?:[ _,-]?\d){12,}")

CARD_WORDS = (
    "(?:credit|debit|master)?card|(?:kredit)?karten?|carte|tarjeta|pan|cc|visa|amex|maestro|"
    "discover|diners|jcb|unionpay|paid.(?:by|with)"
)
_WORDS = {
    Label.LOOKALIKE: "(?:gift|loyalty|member(?:ship)?|reward|sim)_?card|loyalty|voucher|token|"
    "sim|iccid|imei|iban|ean|gtin|upc|sscc|barcode",
    Label.CARD: CARD_WORDS,
    Label.ID: "id|key|code|ord(?:er)?|inv(?:oice)?|tracking|parcel|shipment|serial|acc(?:oun)?t|"
    "konto|transaction|txn|trace|mandate|policy|contract|customer|ticket|booking|ref(?:erence)?",
}
_ENDINGS = {
    label: re.compile(rf"(?:^|_)(?:{words})(?:_?(?:number|nummer|num|no|nr|id|is|was|\d+))*$")
    for label, words in _WORDS.items()
}


@lru_cache(maxsize=4096)
def label_of(words: str) -> Label:
    """Classify a header or a phrase by its last words: `card_no` is a card, and `card_id` an id."""
    name = normalise(words)
    label = next((label for label, ending in _ENDINGS.items() if ending.search(name)), Label.NONE)
    return Label.ID if label is Label.CARD and name.endswith("id") else label


def long_numbers(text: str, header: Label = Label.NONE) -> Iterator[tuple[Kind, str]]:
    """Yield each number of 13 to 19 digits that is no part of a decimal, an IBAN or a longer id."""
    for found in _NUMBER.finditer(text):
        if not found["number"]:
            continue
        digits = found["number"].replace(found["gap"] or " ", "")
        if found["tail"] and not is_card(digits):
            digits = digits[:16]  # The last three may be a security code.
        before = text[max(0, found.start() - 30) : found.start()]
        label = label_of(re.split(r"[\d|]", before)[-1])
        if label is Label.NONE and (header is Label.CARD or not any(map(str.isalpha, before))):
            label = header
        is_joined = _JOINED_BEFORE.search(before) or _JOINED_AFTER.match(text, found.end())
        if label is Label.CARD or not is_joined:
            yield Kind(label, len(digits), bool(found["gap"])), digits


def passes_luhn(digits: str) -> bool:
    return sum(map(int, digits[::-2] + digits[-2::-2].translate(_DOUBLED))) % 10 == 0


def is_card(digits: str) -> bool:
    """Whether an issuer has this range and length, the check digit fits, and nothing is blanked."""
    is_blanked = not digits[6:-4].strip("0")
    return bool(_ISSUED[len(digits)].match(digits)) and not is_blanked and passes_luhn(digits)


def has_card(text: str) -> bool:
    """Whether the text has a number that could be a card's, whatever stands around it."""
    return any(is_card(digits) for _, digits in long_numbers(text.replace("_", " ")))


def masked(text: str) -> str:
    """Hide all but the last four digits of every long number, whether it is a card's or not."""
    return _ANY_LONG.sub(lambda found: re.sub(r"\d", "x", found[0][:-4]) + found[0][-4:], text)
