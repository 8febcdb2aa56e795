"""Columns of currencies that the rules do not read, and which amount each of them labels."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property

import pyarrow.compute as pc

from lakeweir.ingest.binding import bound_columns
from lakeweir.ingest.holds.content.detector import Cells, Page, Seen, pick, together
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.headers import binding
from lakeweir.project.values.currencies import (
    FAMILIAR,
    HEADER_WORDS,
    NUMERIC_CODES,
    meant_by,
    named_in,
)

_ALSO_WORDS = re.compile(
    "(?i:all|amd|bsd|che|cup|kgs|mkd|sos|svc|top|xxx|pounds?)|[A-Za-z][a-z]{2}"
)
"""Codes that are as often a word, a name, a country or a unit."""
_AMOUNT = re.compile(r"[^0-9]{0,5}[0-9][0-9.,'’\s]*[^0-9]{0,5}")
_AMOUNT_WORDS = re.compile("amount|amt|value|total|sum|betrag|umsatz|montant|import|bedrag|valor")


class Labels:
    def __init__(self, entity: Entity, page: Page, columns: Mapping[str, Cells]) -> None:
        self._entity = entity
        self._page = page
        self._labels = {c: cells for c, cells in columns.items() if _holds_currencies(c, cells)}
        self._headers: list[str] = page.rows.column_names[2:]

    def foreign(self) -> Iterator[tuple[str, str, Seen]]:
        """Each such column, the declared money that it contradicts, and where."""
        for column, cells in self._labels.items():
            name = self._labelled(column)
            seen = name and self._unlike(column, cells, name)
            if name and seen and not self._is_information(column, name):
                yield column, name, seen

    @cached_property
    def _money(self) -> dict[str, str]:
        """The header of each amount that the file has, unless that names its currency itself."""
        entity = self._entity
        names = (name for name in entity.money_columns if name in entity.read_columns)
        bound = {name: bound_columns(entity, name, self._headers) for name in names}
        return {name: found[0] for name, found in bound.items() if found and not named_in(found[0])}

    def _labelled(self, column: str) -> str | None:
        """The one that it is named after, or else the nearest whose currency is fixed."""
        named = (name for name, header in self._money.items() if _stem(column) == binding(header))
        fixed = (name for name in self._money if not self._has_own_label(name))
        nearest = min(fixed, key=lambda name: self._gap(self._money[name], column), default=None)
        return next(named, nearest)

    def _has_own_label(self, name: str) -> bool:
        """The file has the column that the rules take its currency from."""
        column = self._entity.currency_column_of(name)
        return bool(column and bound_columns(self._entity, column, self._headers))

    def _unlike(self, column: str, cells: Cells, name: str) -> Seen:
        currency = self._entity.currency_of(name)
        if currency and currency.column:
            booked = pc.utf8_upper(self._page.declared(currency.column).text)
            other = cells.where(pc.not_equal(pc.utf8_upper(cells.text), booked))
            return together(s for s in other.distinct() if s.text.upper() in _meant(column, s.text))
        code = currency and currency.code
        return together(
            s for s in cells.distinct() if code not in (_meant(column, s.text) or [code])
        )

    def _is_information(self, column: str, name: str) -> bool:
        """It labels an amount that is not read, or another column labels the one that is."""
        header, stem = self._money[name], _stem(column)
        if stem == binding(header):
            return False
        for other, cells in self._labels.items():
            is_nearer = self._gap(header, other) < self._gap(header, column)
            if stem and is_nearer and cells.filled and not self._unlike(other, cells, name):
                return True
        spare = self._page.undeclared.items()
        amounts = (c for c, cells in spare if c not in self._labels and _holds_amounts(cells))
        return any(self._labels_instead(column, name, other) for other in amounts)

    def _labels_instead(self, column: str, name: str, other: str) -> bool:
        header, stem = self._money[name], _stem(column)
        if named_in(other):
            return False
        rest = binding(other).replace(stem, "", 1)
        is_named_alike = bool(stem) and rest != binding(other)
        if is_named_alike and (rest in ("", binding(header)) or _AMOUNT_WORDS.search(rest)):
            return True
        is_beside = self._gap(other, column) < min(2, self._gap(header, column))
        is_kin = is_named_alike or column[:5] == other[:5]
        return (is_beside or is_kin) and self._is_the_same_sum(column, name, other)

    def _is_the_same_sum(self, column: str, name: str, other: str) -> bool:
        """On rows in the rules' currency it repeats the amount or is empty, and on others not."""
        amount, currency = self._page.declared(name), self._entity.currency_of(name)
        columns = (self._labels[column], self._page.undeclared[other], amount)
        rows = zip(*(pick(cells.text, amount.places) for cells in columns), strict=True)
        repeats: dict[bool, set[bool]] = {True: set(), False: set()}
        for label, theirs, ours in rows:
            is_home = not label or (currency and currency.code) in _meant(column, label)
            repeats[is_home].add(_digits(theirs) in ("", _digits(ours)))
        is_told = repeats[True] == {True} or bool(_AMOUNT_WORDS.search(other) and not repeats[True])
        return is_told and repeats[False] != {True}

    def _gap(self, amount: str, label: str) -> float:
        """A currency more often follows its amount than it leads it."""
        gap = self._headers.index(label) - self._headers.index(amount)
        return gap if gap > 0 else 0.5 - gap


def _holds_currencies(column: str, cells: Cells) -> bool:
    texts = [seen.text for seen in cells.sample]
    named = {text for text in set(texts) if _meant(column, text)}
    if HEADER_WORDS.search(column):
        return bool(named)
    are_most = sum(text in named for text in texts) >= 0.8 * len(texts)
    return are_most and len(named) >= max(1, 2 * sum(map(_is_word, named)))


def _is_word(text: str) -> bool:
    return bool(_ALSO_WORDS.fullmatch(text)) and text.upper() not in FAMILIAR


def _holds_amounts(cells: Cells) -> bool:
    return bool(cells.sample) and all(_AMOUNT.fullmatch(seen.text) for seen in cells.sample)


def _meant(column: str, text: str) -> tuple[str, ...]:
    """Under a header that says so, a number or a coin's letters name a currency too."""
    if (meant := meant_by(text)) or not HEADER_WORDS.search(column):
        return meant
    if code := NUMERIC_CODES.get(text.zfill(3)):
        return (code,)
    return (text,) if re.fullmatch("[A-Z]{3,4}", text) and text not in ("NULL", "NONE") else ()


def _stem(column: str) -> str:
    """What is left of a header without its word for currency: `original`, or nothing."""
    rest = HEADER_WORDS.sub("_", column.partition("#")[0])
    return binding(re.sub("(?:^|_)(?:iso|code|cd|id)(?=$|_)", "", rest))


def _digits(text: str | None) -> str:
    """Enough to tell that two spellings are of one amount."""
    return re.sub("[^0-9]", "", text or "").strip("0")
