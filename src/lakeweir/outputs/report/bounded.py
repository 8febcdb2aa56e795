"""Lists with a length limit, so that the report stays small enough to mail."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T", covariant=True)


@dataclass(frozen=True)
class Bounded(Generic[T]):
    shown: tuple[T, ...]
    total: int

    @property
    def left_out(self) -> int:
        return self.total - len(self.shown)


def first(limit: int, items: Iterable[T]) -> Bounded[T]:
    listed = tuple(items)
    return Bounded(listed[:limit], len(listed))
