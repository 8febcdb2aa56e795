"""Finds the misplaced quotes that a CSV parser would accept, and silently misread."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_QUOTED = '"[^"]*(?:""[^"]*)*"'
_QUOTED_ON_ONE_LINE = r'"[^"\r\n]*(?:""[^"\r\n]*)*"'
_LINE_BREAK = r"\r\n|\r|\n"
_STEP = 2**18


def has_stray_quote(block: bytes, delimiter: str) -> bool:
    """Whether an unclosed quote swallows rows, up to the opening quote of a later row.

    The rows between would vanish into one value. It shows in text right after the "closing" quote.
    """
    if _are_all_in_place(block, delimiter):
        return False
    field = _field(delimiter)
    well_formed = rf"^(?:{field}[{delimiter}\r\n])*{field}$"
    return not pc.match_substring_regex(pa.scalar(block, pa.string()), well_formed).as_py()


def _are_all_in_place(block: bytes, delimiter: str) -> bool:
    """Whether the quotes alternately open and close a field, or come as doubled pairs."""
    is_edge = np.zeros(256, bool)
    is_edge[[*f'{delimiter}\r\n"'.encode()]] = True
    codes, seen = np.frombuffer(block, np.uint8), 0
    for start in range(0, len(codes), _STEP):
        places = np.flatnonzero(codes[start : start + _STEP] == ord('"'))
        places[seen % 2 :: 2] += start - 1
        places[1 - seen % 2 :: 2] += start + 1
        if not is_edge.take(codes.take(places, mode="clip")).all():
            return False
        seen += len(places)
    return seen % 2 == 0


def rows_before_stray_quote(block: str, delimiter: str) -> int:
    field = _field(delimiter)
    row = re.compile(f"(?:{field}[{delimiter}])*+{field}(?:{_LINE_BREAK})")
    count = position = 0
    while found := row.match(block, position):
        count, position = count + 1, found.end()
    return count


def without_empty_lines(block: str, delimiter: str) -> tuple[str, list[int], int]:
    """Drop empty lines. Also return each kept row's original position, and the original count."""
    field = rf'(?:"(?:[^"]++|"")*+")?+[^{delimiter}\r\n]*+'
    row = rf"(?!\Z){field}(?:[{delimiter}]{field})*+(?:{_LINE_BREAK})?"
    kept, places, count = [], [], 0
    for found in re.finditer(rf"([\r\n]++)|{row}", block):
        if empty := found[1]:
            count += len(empty) - empty.count("\r\n")
        else:
            kept.append(found[0])
            places.append(count)
            count += 1
    return "".join(kept), places, count


def has_padded_quote(sample: str, delimiter: str) -> bool:
    return re.search(rf'[{delimiter}\r\n] +"', sample) is not None


def without_padding(block: str, delimiter: str) -> str:
    """Strip the spaces around quoted values, so that a parser reads `a, "b, c"` as two values."""
    edge = rf"[^{delimiter}\r\n]"
    return re.sub(f"(?<!{edge}) *({_QUOTED}) *(?!{edge})", r"\1", block)


def _field(delimiter: str) -> str:
    bare = rf'(?:[^"{delimiter}\r\n][^{delimiter}\r\n]*)?'
    return f"(?:{_QUOTED} *|{_QUOTED_ON_ONE_LINE}{bare}|{bare})"
