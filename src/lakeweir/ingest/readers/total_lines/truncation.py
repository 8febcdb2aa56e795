"""Decides whether a file that ends without a line break was cut short in its last line."""

import re

from lakeweir.ingest.readers.table.labels import Role
from lakeweir.ingest.readers.table.lines import Line
from lakeweir.ingest.readers.table.shape import RecordShape


def is_cut(line: Line, role: Role | None, shape: RecordShape, *, may_be_short: bool) -> bool:
    """Whether the last line is incomplete. `may_be_short` if records omit their last fields."""
    if role is Role.NOTE and not line.role and not line.is_whole:
        return _may_start_a_record(line, shape)
    if role:
        return False
    if not line.is_whole:
        return len(line.cells) < len(shape.names)
    filled = [at for at, cell in enumerate(line.cells[: len(shape.names)]) if cell]
    last = filled[-1] if may_be_short and filled else -1
    return _is_short(line.cells[last], shape.names[last], line.row, shape)


def _may_start_a_record(line: Line, shape: RecordShape) -> bool:
    """Whether an apparent footer could be the start of a record that was cut off."""
    first = shape.names[0]
    is_start = any(text.startswith(line.cells[0]) for text in shape.sample(first))
    return is_start or first not in (*shape.numbered_keys, *shape.columns.dates)


def _is_short(text: str, name: str, row: int, shape: RecordShape) -> bool:
    """Whether a value looks cut off beside the others in its column, like `12.5` among `12.50`s."""
    others, columns = shape.sample(name, row), shape.columns
    if not text:
        is_read = name in (*columns.required, *columns.amounts, *columns.dates, columns.currency)
        return is_read and 0 < len(others) >= shape.sampled - 1
    if name in columns.numbers:
        places = {_places(other, shape.mark) for other in others}
        is_fixed = len(places) == 1 and (len(others) > 1 or others[0].endswith("0"))
        is_shorter = is_fixed and _places(text, shape.mark) < min(places)
        return is_shorter or (text[-1] in f"({shape.mark}" or text == "-")
    if name in (*columns.dates, columns.currency):
        return len({*map(len, others)}) == 1 and len(text) < len(others[0])
    is_repeated = len(others) > 2 * len({*others}) or name in columns.keys
    is_start = text not in others and any(other.startswith(text) for other in others)
    is_shortest = name not in columns.keys or (len(others) > 2 and len({*map(len, others)}) == 1)
    return is_start and is_repeated and is_shortest


def _places(text: str, mark: str) -> int:
    found = re.search(f"[{mark}]([0-9]*)", text)
    return len(found[1]) if found else 0
