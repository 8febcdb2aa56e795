"""Detect an unread column that gives the amounts another unit: `kEUR`, `in thousands`, `cents`."""

import re
from collections.abc import Iterator
from itertools import islice

from lakeweir.core.causes import Cause
from lakeweir.ingest.binding import bound_columns, computed_from, idle_columns
from lakeweir.ingest.holds import remedies
from lakeweir.ingest.holds.content.detector import Cells, Detector, Page, together
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.project.values.currencies import FAMILIAR, meant_by

_MULTIPLIER = "scale|scaling|multiplier|unit_mult"
_HEADER = re.compile(
    rf"(?:(.+)_)?(?:({_MULTIPLIER})|units?|uom|denomination|einheit|unit[eéaà]|unidade?|eenheid"
    "|enhet|jednostka|単位|单位)"
)
_QUANTITY = re.compile("qty|quantit|volume|menge|anzahl|cantidad|aantal")
_CURRENCY = re.compile(
    "(?i:(?:euro|dollar|pound)s?(?![a-z])|eur|usd|gbp|chf)|(?:US|R)?[£€$¥₹₩₺₪円元]|kr|zł|"
    + "|".join(sorted(FAMILIAR - {"ARS"}))  # MARS is a month, or a brand.
)
_FILLER = re.compile(r"\b(?:amounts|figures|values|in|en|em|of|de|di|d)\b|[\W_]")
_MULTIPLES = re.compile(
    "000s|thousands|[mb]illions|tausend|millionen|milliers|milhares|millones|milhões|migliaia"
    "|milioni|duizenden|lakhs|crores"
)
_SHORT_MULTIPLES = re.compile(
    "[ktm]|mm|[mb]n|mio|mrd|mln|tsd|tys|miles?|mil|thousand|[mb]illion|000|千|百万|万"
)
"""Abbreviations like `k` or `mn`, which mean thousands or millions only beside a currency."""
_MINOR = re.compile("cents|pence|pennies|centimes|centavos|rappen|minorunits?|gbx")
_SHORT_MINOR = re.compile("cent|ct|minor")


class Scales(Detector):
    def start(self) -> None:
        # Money that is computed from an amount may be scaled already.
        computed = computed_from(self.entity)
        self._money = [name for name in self.money if name not in computed]
        idle = (name for name in idle_columns(self.entity) if not name.startswith("noted_"))
        self._idle = [*filter(_HEADER.fullmatch, idle)]

    def add(self, page: Page) -> None:
        if self._money and not self.found:
            self.found += islice(self._contradictions(page), 1)

    def _contradictions(self, page: Page) -> Iterator[Hold]:
        headers = page.columns
        for column, cells in page.undeclared_and(self._idle).items():
            if not (_holds_units(column, cells) and (name := self._labelled(column, headers))):
                continue
            at = headers.index(column)
            may_count = any(map(_QUANTITY.search, headers[max(at - 1, 0) : at + 2]))
            is_minor = self.entity.columns[name].minor_units
            if seen := together(
                each
                for each in cells.distinct()
                if _is_multiple(column, each.text, may_count=may_count)
                or (_is_minor(column, each.text) and not is_minor)
            ):
                detail = (
                    f"the column {column} says {seen.said}, and the rules read {name} "
                    "in another unit"
                )
                remedy = self._remedy(column, name, seen.text)
                yield self.hold(Cause.OTHER_UNIT, seen.row, detail, remedy)

    def _labelled(self, column: str, headers: list[str]) -> str | None:
        """Find the amount that a unit is for. `budget_unit` is for `budget` alone."""
        stem = (found := _HEADER.fullmatch(column)) and found[1]
        named = [stem] if stem and stem in headers else headers
        return next((n for n in self._money if bound_columns(self.entity, n, named)), None)

    def _remedy(self, column: str, name: str, text: str) -> str:
        label = re.sub(r"\W+", "_", column).strip("_")
        scaled = (
            remedies.other_unit(self.entity, name)
            if _is_minor(column, text)
            else f"If it is the unit of {name}, declare it as text, read {name} as a decimal under "
            "another name, and `compute` the money from the two."
        )
        noted = f'`noted_{label}: {{type: text, from: "{column}"}}`'
        return f"{scaled} If the column is only information, declare it as {noted}."


def _holds_units(column: str, cells: Cells) -> bool:
    """Whether a column holds units, by its header or by most of its values (`kEUR`, `EUR`)."""
    if _HEADER.fullmatch(column):
        return True
    texts = [seen.text for seen in cells.sample]
    units = {
        text
        for text in set(texts)
        if not text[-1].isdigit() or text.endswith("000")
        if _is_multiple(column, text) or _is_minor(column, text) or meant_by(text)
    }
    return 2 * sum(text in units for text in texts) > len(texts)


def _is_multiple(column: str, text: str, *, may_count: bool = False) -> bool:
    """Whether a text means thousands or more. Beside a quantity, `thousands` may count goods."""
    unit, has_currency = _without_currency(text)
    if has_currency:
        return bool(_MULTIPLES.fullmatch(unit) or _SHORT_MULTIPLES.fullmatch(unit))
    header = _HEADER.fullmatch(column)
    is_factor = header and header[2] and re.fullmatch("1(?:,?000){1,3}|[kKM]", text)
    is_short = header and re.fullmatch("tsd|mio|thousand|[mb]illion|000", unit)
    return not may_count and bool(_MULTIPLES.fullmatch(unit) or is_factor or is_short)


def _is_minor(column: str, text: str) -> bool:
    unit, has_currency = _without_currency(text)
    is_short = _SHORT_MINOR.fullmatch(unit) and (
        has_currency or (unit != "ct" and _HEADER.fullmatch(column))  # Or a count, or carats.
    )
    return bool(text in ("GBp", "ZAc") or _MINOR.fullmatch(unit) or is_short)


def _without_currency(text: str) -> tuple[str, bool]:
    """Return `000` for `in EUR '000`, and whether the text named a currency."""
    rest, found = _CURRENCY.subn(" ", text[:60], count=1)
    return _FILLER.sub("", rest.lower()), bool(found)
