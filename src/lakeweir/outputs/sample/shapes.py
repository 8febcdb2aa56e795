"""What a masked value must look like, to satisfy every column and check that it passes through."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from random import Random
from string import ascii_lowercase

from lakeweir.outputs.sample.patterns import made_up
from lakeweir.project.rules.entities import Column

_LETTERS = 16
_INTEGERS = 10**15
_TRIES_IN_A_TEXT = 6


@dataclass(frozen=True)
class Shape:
    columns: tuple[Column, ...]
    """The columns that hold the whole value."""
    burials: tuple["Burial", ...] = ()
    """The longer texts that hold it as a reference."""

    def propose(self, draw: Random, attempt: int) -> str:
        """Propose a value: plain letters or digits at first, and then a match of each pattern."""
        patterns = [column.pattern for column in self.columns if column.pattern]
        turn = attempt % (1 + len(patterns) + len(self.burials))
        if turn > len(patterns):
            return self.burials[turn - len(patterns) - 1].example(draw)
        if turn:
            return made_up(patterns[turn - 1], draw)
        if integers := [_range(column) for column in self.columns if column.type == "integer"]:
            return str(draw.choice(integers[attempt % len(integers)]))
        return "".join(draw.choices(ascii_lowercase, k=_LETTERS))

    def fits(self, text: str, draw: Random) -> bool:
        return (
            bool(text)
            and text == text.strip()
            and text.isprintable()
            and all(_satisfies(text, column) for column in self.columns)
            and all(burial.can_hold(text, draw) for burial in self.burials)
        )


@dataclass(frozen=True)
class Burial:
    """A longer text in which a business check's `extract` finds a reference."""

    extract: str
    text: Shape

    def find(self, text: str) -> str | None:
        found = re.search(self.extract, text, re.ASCII)
        return (found[self._group] or None) if found else None

    def bury(self, reference: str, text: str, draw: Random, attempt: int) -> str:
        """Put a reference before the text, after it, or in place of what the pattern finds."""
        alone = made_up(self.extract, draw, reference) if self._group else reference
        found = re.search(self.extract, text, re.ASCII)
        start, end = found.span(self._group) if found else (0, 0)
        in_place = text[:start] + reference + text[end:] if found else alone
        return (f"{alone} {text}", f"{text} {alone}", in_place)[attempt % 3]

    def example(self, draw: Random) -> str:
        patterns = [column.pattern for column in self.text.columns if column.pattern]
        return self.find(made_up(draw.choice([self.extract, *patterns]), draw)) or ""

    def can_hold(self, reference: str, draw: Random) -> bool:
        texts = (
            self.bury(reference, self.text.propose(draw, attempt // 3), draw, attempt)
            for attempt in range(_TRIES_IN_A_TEXT)
        )
        return any(self.find(text) == reference and self.text.fits(text, draw) for text in texts)

    @property
    def _group(self) -> int:
        return min(re.compile(self.extract).groups, 1)


def _satisfies(text: str, column: Column) -> bool:
    if column.type == "integer":
        return bool(re.fullmatch("0|-?[1-9][0-9]*", text)) and int(text) in _range(column)
    return not column.pattern or bool(re.fullmatch(column.pattern, text, re.ASCII))


def _range(column: Column) -> range:
    most = math.floor(Decimal(column.max)) if column.max else None
    least = math.ceil(Decimal(column.min)) if column.min else None
    if least is None:
        least = 1 if most is None or most > 0 else most - _INTEGERS
    return range(least, least + _INTEGERS if most is None else most + 1)
