"""Finds window functions in a model's code, by pattern, since no SQL parser reads Jinja."""

import re
from collections.abc import Iterator

_OVER = re.compile(r"(?:[)}]|\bnulls\b)\s*over\b\s*(\w*)", re.IGNORECASE)
_PARTITION = re.compile(
    r"\s*partition\s+by\b(.*?)(?:\border\s+by\b|\b(?:rows|range)\s|$)", re.I | re.S
)


def has_window(code: str) -> bool:
    return _OVER.search(code) is not None


def windows_across(code: str, column: str) -> Iterator[int]:
    """Yield the position of each window function that is not plainly partitioned by `column`."""
    for over in _OVER.finditer(code):
        if not _stays_within(over[1] or _bracketed(code, over.end()), column, code):
            yield over.start(1)


def _stays_within(window: str, column: str, code: str, seen: tuple[str, ...] = ()) -> bool:
    if partition := _PARTITION.match(window):
        plainly = re.compile(rf'(\w+\.)?["`]?{re.escape(column)}["`]?', re.IGNORECASE)
        return any(plainly.fullmatch(term.strip()) for term in partition[1].split(","))
    # Otherwise it may start with a window's name, which several queries of a model may define.
    name = next(iter(window.split()), "")
    if not name or name in seen:
        return False
    defined = re.finditer(rf"(?:\bwindow\s|,)\s*{re.escape(name)}\s+as\s*(?=\()", code, re.I)
    windows = [_bracketed(code, definition.end()) for definition in defined]
    return bool(windows) and all(_stays_within(w, column, code, (*seen, name)) for w in windows)


def _bracketed(code: str, start: int) -> str:
    """Return the text inside the bracket at `start`: `(a, f(b))` gives `a, f()`."""
    depth, kept = 0, ""
    for character in code[start:]:
        depth -= character == ")"
        kept += character if depth == 1 else ""
        depth += character == "("
        if depth == 0:
            break
    return kept
