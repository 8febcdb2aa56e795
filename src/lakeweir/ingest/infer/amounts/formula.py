"""`Formula`, which computes a row's signed amount on the sample, and writes it as SQL for rules."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from math import prod
from operator import mul

from lakeweir.ingest.infer import vocabulary
from lakeweir.ingest.infer.draft import DraftColumn
from lakeweir.ingest.infer.writing import among, in_sql

BLANK = ""


@dataclass(frozen=True)
class Term:
    sign: int
    factors: tuple[DraftColumn, ...]
    """The columns to multiply: one money column, or a quantity and its price."""
    is_absolute: bool = False
    """Wrap it in `abs()`, because the sample does not show which sign the sender uses."""

    @property
    def money(self) -> DraftColumn:
        return self.factors[-1]

    def values(self, mark: str, most: int | None = None) -> list[Decimal]:
        rows = zip(*(column.numbers(mark)[:most] for column in self.factors), strict=True)
        return [Decimal(self.sign * prod(each or 0 for each in row)) for row in rows]

    def sql(self, *, is_alone: bool) -> str:
        text = " * ".join(in_sql(column.name) for column in self.factors)
        text = text if is_alone else f"coalesce({text}, 0)"
        return f"abs({text})" if self.is_absolute else text


def plus(*factors: DraftColumn) -> Term:
    return Term(1, factors)


def one_way(column: DraftColumn, sign: int, mark: str) -> Term:
    """Make a term with this sign from a money-in or money-out column, however the file signs it."""
    if not (paid := list(filter(None, column.numbers(mark)))):
        return Term(sign, (column,), is_absolute=sign < 0)
    return Term(-sign if is_mostly_negative(paid) else sign, (column,))


def is_mostly_negative(amounts: Iterable[Decimal | None]) -> bool:
    return sum(1 if amount < 0 else -1 for amount in amounts if amount) > 0


@dataclass(frozen=True)
class Direction:
    """A debit/credit indicator column, with its words for money in and for money out."""

    column: DraftColumn
    inward: tuple[str, ...]
    outward: tuple[str, ...]
    is_closed: bool = True
    """If true, a row with an unlisted word is quarantined. If not, its amount keeps its sign."""

    @property
    def words(self) -> list[str]:
        return [word for word in (*self.inward, *self.outward) if word != BLANK]

    def signs(self) -> list[int]:
        outward = {word.lower() for word in self.outward}
        return [-1 if (said or BLANK).lower() in outward else 1 for said in self.column.values]

    def sql(self, amount: str) -> str:
        # A side that the sample lacks may come with a sign of its own, or without.
        seen, size = set(self.signs()), f"abs({amount})"
        came = amount if 1 in seen or not self.is_closed else size
        bracketed = amount if amount.isidentifier() else f"({amount})"
        went = f"-{bracketed if -1 in seen else size}"
        name = in_sql(self.column.name)
        if BLANK in self.outward:
            return f"case when {name} {among(self.inward)} then {came} else {went} end"
        name = name if self.is_closed else f"lower({name})"
        return f"case when {name} {among(self.outward)} then {went} else {came} end"


@dataclass(frozen=True)
class Formula:
    terms: tuple[Term, ...]
    why: str = ""
    """The reason for the guess. It is empty where the user has given the formula."""
    direction: Direction | None = None
    """The column that signs the first term. Later terms are fees, which are always costs."""
    is_either: bool = False
    """The columns are guessed to be money in and out, so a row that fills both has no amount."""

    @property
    def money(self) -> list[DraftColumn]:
        return [term.money for term in self.terms]

    @property
    def is_one_column(self) -> bool:
        return not self.direction and self.terms == (plus(self.money[0]),)

    @property
    def has_sides(self) -> bool:
        """Whether it is money in and money out, and not an amount and its fee."""
        return len(self.terms) > 1 and not self.money[1].label_has(vocabulary.PART)

    @property
    def scale(self) -> int:
        return min(12, max(sum(c.scale for c in term.factors) for term in self.terms))

    def negated(self) -> "Formula":
        terms = [replace(term, sign=-term.sign) for term in self.terms]
        if way := self.direction:
            turned = replace(way, inward=way.outward, outward=way.inward)
            return replace(self, terms=(self.terms[0], *terms[1:]), direction=turned)
        return replace(self, terms=tuple(sorted(terms, key=lambda term: -term.sign)))

    def values(self, mark: str, most: int | None = None) -> list[Decimal]:
        first, *others = (term.values(mark, most) for term in self.terms)
        if self.direction:
            first = list(map(mul, first, self.direction.signs()))
        return [sum(row, Decimal(0)) for row in zip(first, *others, strict=True)]

    def sql(self) -> str:
        first, *others = self.terms
        text = "-" * (first.sign < 0) + first.sql(is_alone=not others)
        text = self.direction.sql(text) if self.direction else text
        for term in others:
            text += f" {'+' if term.sign > 0 else '-'} {term.sql(is_alone=False)}"
        if self.is_either:
            either = " or ".join(f"coalesce({in_sql(c.name)}, 0) = 0" for c in self.money)
            return f"case when {either} then {text} end"
        if others and not all(map(any, zip(*(c.values for c in self.money), strict=True))):
            # Such a row may have no currency either, which a zero would need.
            names = ", ".join(in_sql(column.name) for column in self.money)
            text = f"case when coalesce({names}) is not null then {text} end"
        return text
