"""Detect amounts in an unexpected currency, from symbols such as € or from an unread column."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property, reduce

import pyarrow.compute as pc

from lakeweir.core.causes import Cause
from lakeweir.ingest.binding import bound_columns, idle_columns, money_in_files
from lakeweir.ingest.holds.content.detector import (
    Cells,
    Detector,
    Page,
    Seen,
    are_systematic,
    pick,
    together,
)
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.verify.drift import other_currency
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.headers import binding
from lakeweir.project.values import numbers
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
"""Currency codes and names that are as often ordinary words or units, like ALL, TOP or pounds."""
_AMOUNT = re.compile(r"[^0-9]{0,5}[0-9][0-9.,'’\s]*[^0-9]{0,5}")
_AMOUNT_WORDS = re.compile("amount|amt|value|total|sum|betrag|umsatz|montant|import|bedrag|valor")


class Currencies(Detector):
    def start(self) -> None:
        currencies = {name: self.entity.currency_of(name) for name in self.money}
        self._codes = {name: each.code for name, each in currencies.items() if each and each.code}
        # A declared `currency` that no rule reads changes nothing of how the money is booked.
        idle = idle_columns(self.entity)
        self._idle = [name for name in idle if HEADER_WORDS.fullmatch(name.removesuffix("_code"))]
        self._foreign: dict[str, Seen] = defaultdict(Seen)
        self._agreeing: dict[str, int] = defaultdict(int)

    def add(self, page: Page) -> None:
        for name, code in self._codes.items():
            self._add_signs(name, code, page.declared(name))
        if self.money and not self.found:
            self.found += [*self._of_columns(page), *self._of_headers(page)][:1]

    def holds(self) -> Iterator[Hold]:
        yield from self.found
        for name, seen in self._foreign.items():
            # An accountant puts the currency sign on only the first amount of a column.
            is_heading = seen.row == self.rows.row and not self._agreeing[name]
            if seen and (is_heading or self._are_no_typos(name, seen)):
                detail = f"{name} is {seen.said}, and the rules book it in {self._codes[name]}"
                by_row = _by_row("NAME", self._codes[name])
                remedy = f"If every file is in that currency, change `currency`. If not, {by_row}."
                yield self.hold(Cause.OTHER_CURRENCY, seen.row, detail, remedy)

    def _are_no_typos(self, name: str, seen: Seen) -> bool:
        # If most signs are those of the rules' currency, the amounts without one are not in doubt.
        return are_systematic(seen, self.rows.times) and seen.times > self._agreeing[name]

    def _add_signs(self, name: str, code: str, cells: Cells) -> None:
        if cells.is_within("%", "9"):
            return
        signed = cells.matching(f".*(?:{numbers.CURRENCY}).*").matching(".*[0-9].*")
        signs = pc.replace_substring_regex(signed.text, r"[-−–—△▲+()0-9.,'’\s\p{Zs}]", "")
        for seen in Cells(signs, signed.rows, cells.sample_size).distinct():
            if code in (meant := meant_by(seen.text)):
                self._agreeing[name] += seen.times
            elif meant:
                amount = signed.text[pc.index(signs, seen.text).as_py()].as_py()
                self._foreign[name] = together([self._foreign[name], seen._replace(text=amount)])

    def _of_columns(self, page: Page) -> Iterator[Hold]:
        labels = _Labels(self.entity, page, page.undeclared_and(self._idle))
        for column, name, seen in labels.foreign():
            own = f"in {self._codes[name]}" if name in self._codes else "in another currency"
            detail = f"the column {column} says {seen.said}, and the rules book {name} {own}"
            label = re.sub(r"\W+", "_", column).strip("_")
            remedy = (
                f"If it is the currency of {name}, {_by_row(label, self._codes.get(name))}. "
                "If it is only information, declare it as "
                f'`noted_{label}: {{type: text, from: "{column}"}}`.'
            )
            yield self.hold(Cause.OTHER_CURRENCY, seen.row, detail, remedy)

    def _of_headers(self, page: Page) -> Iterator[Hold]:
        """Hold rows whose only amount is in an unread column such as `Amount (EUR)`."""
        for column, cells in page.undeclared.items():
            code = other_currency(self.entity, self.money[0], column) if named_in(column) else None
            if not code:
                continue
            empty = reduce(pc.and_, (page.declared(name).text.is_null() for name in self.money))
            if seen := cells.where(empty).matching(".*[1-9].*").seen():
                detail = f"the only amount is {seen.said} under {column}, which is not read"
                remedy = f"Declare {column} as money, with `currency: {{code: {code}}}`."
                yield self.hold(Cause.OTHER_CURRENCY, seen.row, detail, remedy)


def _by_row(column: str, earlier: str | None) -> str:
    # The default lets earlier files, which lack the column, keep the currency they were booked in.
    rule = f"{{type: text, default: {earlier}}}" if earlier else "text"
    return f"declare `{column}: {rule}` and set `currency: {{column: {column}}}`"


class _Labels:
    """The currency columns that the rules do not read, and the amount that each one labels."""

    def __init__(self, entity: Entity, page: Page, columns: Mapping[str, Cells]) -> None:
        self._entity = entity
        self._page = page
        self._labels = {c: cells for c, cells in columns.items() if _holds_currencies(c, cells)}

    def foreign(self) -> Iterator[tuple[str, str, Seen]]:
        """Yield (currency column, money column, rows) where the currency is not the rules'."""
        for column, cells in self._labels.items():
            name = self._labelled(column)
            seen = name and self._unlike(column, cells, name)
            if name and seen and not self._is_information(column, name):
                yield column, name, seen

    @cached_property
    def _money(self) -> dict[str, str]:
        """Each money column's header, leaving out those that name a currency: `Total EUR`."""
        names = money_in_files(self._entity)
        bound = {name: bound_columns(self._entity, name, self._page.columns) for name in names}
        return {name: found[0] for name, found in bound.items() if found and not named_in(found[0])}

    def _labelled(self, column: str) -> str | None:
        """Return the money column that a currency column is for, by name or else by position."""
        named = (name for name, header in self._money.items() if _stem(column) == binding(header))
        fixed = (name for name in self._money if not self._has_own_label(name))
        nearest = min(fixed, key=lambda name: self._gap(self._money[name], column), default=None)
        return next(named, nearest)

    def _has_own_label(self, name: str) -> bool:
        """Whether the file has the column that the rules take this amount's currency from."""
        column = self._entity.currency_column_of(name)
        return bool(column and bound_columns(self._entity, column, self._page.columns))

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
        """Whether a currency column can be ignored, since it describes some other amount."""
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
        """Whether `other` equals the amount, or is empty, only in rows of the rules' currency."""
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
        """The distance between two columns. A currency more often follows its amount than not."""
        gap = self._page.columns.index(label) - self._page.columns.index(amount)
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
    """The currencies that a text may mean. Under a currency header, 978 or BTC names one."""
    if (meant := meant_by(text)) or not HEADER_WORDS.search(column):
        return meant
    if code := NUMERIC_CODES.get(text.zfill(3)):
        return (code,)
    return (text,) if re.fullmatch("[A-Z]{3,4}", text) and text not in ("NULL", "NONE") else ()


def _stem(column: str) -> str:
    """Strip the word for currency from a header: `original_currency` gives `original`."""
    rest = HEADER_WORDS.sub("_", column.partition("#")[0])
    return binding(re.sub("(?:^|_)(?:iso|code|cd|id)(?=$|_)", "", rest))


def _digits(text: str | None) -> str:
    """Reduce an amount to its digits, which is enough to recognise it in another format."""
    return re.sub("[^0-9]", "", text or "").strip("0")
