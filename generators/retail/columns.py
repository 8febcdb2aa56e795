"""Rows held as columns, and numbered shop by shop."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..kit import Ints, Mask


@dataclass(frozen=True)
class Columns:
    """Every field of a subclass is an array, and all are equally long."""

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self, rows: Ints | Mask) -> Self:
        return type(self)(**{name: column[rows] for name, column in vars(self).items()})

    def __add__(self, more: Self) -> Self:
        pairs = ((name, (column, getattr(more, name))) for name, column in vars(self).items())
        return type(self)(**{name: np.concatenate(pair) for name, pair in pairs})


class Serial:
    """A sequence from 1 for each shop, so that an id means nothing without its shop."""

    def __init__(self, shops: int) -> None:
        self._last = np.zeros(shops, np.int64)

    def take(self, shop: Ints) -> Ints:
        counts = np.bincount(shop, minlength=len(self._last))
        numbers = np.empty_like(shop)
        by_shop = np.argsort(shop.astype(np.int16), kind="stable")  # A radix sort, at 16 bits.
        numbers[by_shop] = np.repeat(self._last, counts) + count_off(counts)
        self._last += counts
        return numbers


def count_off(sizes: Ints) -> Ints:
    """From 1 within each group: sizes 2 and 3 give 1, 2, 1, 2, 3."""
    return np.arange(1, sizes.sum() + 1) - np.repeat(np.cumsum(sizes) - sizes, sizes)


def totals(group: Ints, pence: Ints, groups: int) -> Ints:
    sums = np.zeros(groups, np.int64)
    np.add.at(sums, group, pence)
    return sums
