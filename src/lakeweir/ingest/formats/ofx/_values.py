"""How OFX writes amounts and dates."""

import re
from datetime import date
from decimal import Decimal

from lakeweir.ingest.formats._xml import Element
from lakeweir.ingest.readers.chunk import UnreadableError
from lakeweir.project.values.currencies import EXPONENTS

_PLAIN = re.compile(r"[+-]?(\d{1,24}([.,]\d{0,18})?|[.,]\d{1,18})", re.ASCII)
_GROUPED = re.compile(r"[+-]?\d{1,3}((,\d{3}){1,6}\.|(\.\d{3}){1,6},)\d{1,18}", re.ASCII)
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2},\d\d\d")


def number(element: Element, path: str, currency: str | None = None) -> Decimal | None:
    """The decimal mark is a point or a comma."""
    if (written := element.text(path)) is None:
        return None
    text = written.replace(" ", "")
    if _GROUPED.fullmatch(text):
        text = re.sub(r"[.,](?=.*[.,])", "", text)
    if _EITHER.fullmatch(text) and EXPONENTS.get(currency or "", 2) < 3:
        raise UnreadableError(f"has {text} as a <{path}>, whose comma may or may not be decimal")
    if not _PLAIN.fullmatch(text):
        raise UnreadableError(f"has {written[:40]!r} as a <{path}>, which is no number")
    return Decimal(text.replace(",", "."))


def day(element: Element, *paths: str) -> date | None:
    """The one that the bank wrote, whatever time and offset follow it."""
    if (text := element.text(*paths)) is None or not text.strip("0"):
        return None
    try:
        return date.fromisoformat(text[:10] if text[4:5] == "-" else text[:8])
    except ValueError:
        raise UnreadableError(f"has {text[:40]!r} as a date in a <{element.tag}>") from None
