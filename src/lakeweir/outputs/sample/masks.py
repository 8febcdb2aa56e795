"""The masks that replace a personal value: dropped, fixed or hashed."""

import hmac
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from random import Random
from string import ascii_lowercase
from typing import ClassVar

from lakeweir.core.errors import UsageError
from lakeweir.outputs.sample.patterns import made_up
from lakeweir.project.rules.entities import Column

_ATTEMPTS = 500
_LETTERS = 16
_INTEGERS = 10**15
_TRIES_IN_A_TEXT = 6


@dataclass(frozen=True)
class MaskKey:
    secret: bytes = field(repr=False)

    def hash(self, purpose: str, text: str) -> bytes:
        return hmac.digest(self.secret, f"{purpose}:{text}".encode(), "sha256")


@dataclass(frozen=True)
class Dropped:
    treatment: ClassVar[str] = "dropped"

    def __call__(self, value: str) -> None:
        return None


@dataclass(frozen=True)
class Fixed:
    """A mask that gives every row one value, for a required column that should not be hashed."""

    treatment: ClassVar[str] = "fixed"
    text: str

    def __call__(self, value: str) -> str:
        return self.text


@dataclass
class Hashed:
    """A mask made from a keyed hash of the value, so equal values stay equal across columns."""

    treatment: ClassVar[str] = "hashed"
    name: str
    key: MaskKey
    shape: "Shape"
    is_joined: bool
    """Whether rows are joined or identified by it, so that no two values may share a mask."""
    references: list[tuple["Embedding", "Hashed"]] = field(default_factory=list)
    _masks: dict[str, str] = field(default_factory=dict, repr=False)
    _taken: set[str] = field(default_factory=set, repr=False)

    def __call__(self, value: str) -> str:
        if not self.is_joined:
            return self._first_free(value)
        if value not in self._masks:
            self._masks[value] = self._first_free(value)
            self._taken.add(self._masks[value])
        return self._masks[value]

    def _first_free(self, value: str) -> str:
        for text in self._candidates(value):
            if text not in self._taken:
                return text
        raise UsageError(
            f"{self.name} cannot be masked: no made-up value was found that is its own, and "
            "that satisfies `pattern`, `min`, `max` and `extract` wherever it goes. Loosen them."
        )

    def _candidates(self, value: str) -> Iterator[str]:
        draw = Random(self.key.hash("mask", value))
        wanted = [
            (embedding, mask(found) if (found := embedding.find(value)) else None)
            for embedding, mask in self.references
        ]
        for attempt in range(_ATTEMPTS):
            text = self.shape.propose(draw, attempt // 3 if wanted else attempt)
            for embedding, reference in wanted:
                text = embedding.embed(reference, text, draw, attempt) if reference else text
            if self.shape.fits(text, draw) and all(b.find(text) == r for b, r in wanted):
                yield text


Mask = Dropped | Fixed | Hashed


@dataclass(frozen=True)
class Shape:
    """What a hashed value must look like, to satisfy every column and check that reads it."""

    columns: tuple[Column, ...]
    """The columns that hold the whole value."""
    embeddings: tuple["Embedding", ...] = ()
    """The longer texts that hold it as a reference."""

    def propose(self, draw: Random, attempt: int) -> str:
        """Propose a value: plain letters or digits at first, and then a match of each pattern."""
        patterns = [column.pattern for column in self.columns if column.pattern]
        source = attempt % (1 + len(patterns) + len(self.embeddings))
        if source > len(patterns):
            return self.embeddings[source - len(patterns) - 1].example(draw)
        if source:
            return made_up(patterns[source - 1], draw)
        if integers := [_range(column) for column in self.columns if column.type == "integer"]:
            return str(draw.choice(integers[attempt % len(integers)]))
        return "".join(draw.choices(ascii_lowercase, k=_LETTERS))

    def fits(self, text: str, draw: Random) -> bool:
        return (
            bool(text)
            and text == text.strip()
            and text.isprintable()
            and all(_satisfies(text, column) for column in self.columns)
            and all(embedding.can_hold(text, draw) for embedding in self.embeddings)
        )


@dataclass(frozen=True)
class Embedding:
    """A text column with a reference inside it, such as an invoice number in a bank memo."""

    extract: str
    text: Shape

    def find(self, text: str) -> str | None:
        found = re.search(self.extract, text, re.ASCII)
        return (found[self._group] or None) if found else None

    def embed(self, reference: str, text: str, draw: Random, attempt: int) -> str:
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
            self.embed(reference, self.text.propose(draw, attempt // 3), draw, attempt)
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
