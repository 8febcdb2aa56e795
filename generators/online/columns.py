"""Many records at once, as one array for each field."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..kit import Ints, Mask


class Columns:
    """The base of a dataclass whose fields are arrays of one length."""

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self, rows: Ints | Mask) -> Self:
        return type(self)(**{name: column[rows] for name, column in vars(self).items()})

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        names = vars(parts[0])
        return cls(**{name: np.concatenate([vars(p)[name] for p in parts]) for name in names})


def rounded(pence: NDArray[np.floating], step: int = 1) -> Ints:
    """Up to whole steps, so that nothing positive becomes zero."""
    return np.ceil(pence / step).astype(np.int64) * step
