"""The masks that replace a personal value: dropped, fixed or hashed."""

import hmac
from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random
from typing import ClassVar

from lakeweir.core.errors import UsageError
from lakeweir.outputs.sample.shapes import Burial, Shape

_ATTEMPTS = 500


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
    """One value for every row, where a column may not be empty and a hash would not do."""

    treatment: ClassVar[str] = "fixed"
    text: str

    def __call__(self, value: str) -> str:
        return self.text


@dataclass
class Hashed:
    """A keyed hash of the value alone, so equal values stay equal in whichever column they are."""

    treatment: ClassVar[str] = "hashed"
    name: str
    key: MaskKey
    shape: Shape
    is_joined: bool
    """If so, no two values may share a mask, however few the rules allow."""
    references: list[tuple[Burial, "Hashed"]] = field(default_factory=list)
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
            (burial, mask(found) if (found := burial.find(value)) else None)
            for burial, mask in self.references
        ]
        for attempt in range(_ATTEMPTS):
            text = self.shape.propose(draw, attempt // 3 if wanted else attempt)
            for burial, reference in wanted:
                text = burial.bury(reference, text, draw, attempt) if reference else text
            if self.shape.fits(text, draw) and all(b.find(text) == r for b, r in wanted):
                yield text


Mask = Dropped | Fixed | Hashed
