"""How a file's headers are named in Bronze, and matched to the columns in the rules."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache

_NUMBERED = re.compile(r"(.*)#([1-9][0-9]*)")
_ASCII_WORD = re.compile("[a-z0-9]+")


@lru_cache(maxsize=4096)
def normalise(header: str) -> str:
    """Turn `Customer ID` into `customer_id`, keeping letters, marks and digits of any script."""
    if header.isascii():
        return "_".join(_ASCII_WORD.findall(header.lower()))
    folded = unicodedata.normalize("NFKC", header).casefold()
    spaced = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in folded)
    return "_".join(spaced.split())


def bronze_names(headers: Iterable[str]) -> tuple[str, ...]:
    """Give each header a distinct name: a repeat is `amount#2`, a blank fifth header `#5`."""
    seen: dict[str, int] = {}
    names = []
    for position, header in enumerate(headers, start=1):
        name = normalise(header) or f"#{position}"
        seen[name] = seen.get(name, 0) + 1
        names.append(name if seen[name] == 1 else f"{name}#{seen[name]}")
    return tuple(names)


def binding(header: str) -> str:
    """Normalise a header for matching: `StockCode` and `Stock code` both give `stockcode`."""
    return normalise(header).replace("_", "")


def bindings_of_header(header: str, declared: Iterable[str]) -> list[str]:
    """Return the bindings that a header in the rules matches, given all the entity's headers.

    `Currency#2` is the second of that name, or one that is written just so. Once the rules number
    a header, they know of its repeats, and the plain `Currency` is the first alone.
    """
    if numbered := _NUMBERED.fullmatch(header):
        return [f"{binding(numbered[1])}#{numbered[2]}", binding(header)]
    repeated = {binding(found[1]) for found in map(_NUMBERED.fullmatch, declared) if found}
    return [f"{binding(header)}#1" if binding(header) in repeated else binding(header)]


@lru_cache(maxsize=4096)
def bindings_of_bronze(name: str) -> frozenset[str]:
    """Return the bindings that match a Bronze column: `amount#2` has `amount` and `amount#2`."""
    stem, _, number = name.replace("_", "").partition("#")
    return frozenset((stem, f"{stem}#{number or 1}"))


def answering(bindings: Collection[str], columns: Iterable[str]) -> list[str]:
    """Return the Bronze columns that have any of the bindings."""
    names = tuple(columns)
    places = _places(names)
    return [names[at] for at in sorted({at for each in bindings for at in places.get(each, ())})]


@lru_cache(maxsize=64)
def _places(columns: tuple[str, ...]) -> dict[str, list[int]]:
    """Index columns by binding. It is cached, since every declared column asks, many times."""
    places: dict[str, list[int]] = {}
    for at, column in enumerate(columns):
        for each in bindings_of_bronze(column):
            places.setdefault(each, []).append(at)
    return places
