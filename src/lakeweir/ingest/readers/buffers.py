"""Views Arrow text as NumPy bytes, where simple tests run many times faster than in Arrow."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa


class Characters(NamedTuple):
    """The raw bytes and offsets of an Arrow string array. A null may still have bytes."""

    codes: np.ndarray
    edges: np.ndarray
    """Where each value starts among the codes, and where the last one ends."""

    @classmethod
    def of(cls, text: pa.StringArray) -> "Characters":
        _, offsets, data = text.buffers()
        if not (data and len(text)):
            return cls(np.zeros(0, np.uint8), np.zeros(len(text) + 1, np.int32))
        edges = np.frombuffer(offsets, np.int32, len(text) + 1, 4 * text.offset)
        codes = np.frombuffer(data, np.uint8)[edges[0] : edges[-1]]
        return cls(codes, edges - edges[0] if edges[0] else edges)

    @property
    def lengths(self) -> np.ndarray:
        lengths: np.ndarray = self.edges[1:] - self.edges[:-1]
        return lengths

    @property
    def firsts(self) -> np.ndarray:
        """Each value's first byte, or a neighbour's if it is empty. `codes` must not be empty."""
        return self.codes.take(self.edges[:-1], mode="clip")

    @property
    def lasts(self) -> np.ndarray:
        return self.codes.take(self.edges[1:] - 1, mode="clip")


def characters(text: pa.Array | pa.ChunkedArray) -> Iterator[Characters]:
    return map(Characters.of, text.chunks if isinstance(text, pa.ChunkedArray) else [text])


def count_of(content: bytes, mark: bytes) -> int:
    """Count a single byte, faster than `bytes.count` does."""
    if mark not in content:
        return 0
    codes, step = np.frombuffer(content, np.uint8), 2**18
    parts = (codes[at : at + step] for at in range(0, len(codes), step))
    return sum(int(np.count_nonzero(part == ord(mark))) for part in parts)
