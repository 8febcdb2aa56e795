"""Whether the last line of a file that ends without a line break is whole."""

import re

from lakeweir.ingest.readers.table.form import Form
from lakeweir.ingest.readers.table.labels import Role
from lakeweir.ingest.readers.table.lines import Line


def is_cut(line: Line, role: Role | None, form: Form, *, may_be_short: bool) -> bool:
    """`may_be_short`: the file's records leave off their last fields."""
    if role is Role.NOTE and not line.role and not line.is_whole:
        return _may_start_a_record(line, form)
    if role:
        return False
    if not line.is_whole:
        return len(line.cells) < len(form.names)
    filled = [at for at, cell in enumerate(line.cells[: len(form.names)]) if cell]
    last = filled[-1] if may_be_short and filled else -1
    return _is_short(line.cells[last], form.names[last], line.row, form)


def _may_start_a_record(line: Line, form: Form) -> bool:
    """Where records start with words, half of one cannot be told from a footer."""
    first = form.names[0]
    is_start = any(text.startswith(line.cells[0]) for text in form.sample(first))
    return is_start or first not in (*form.numbered_keys, *form.columns.dates)


def _is_short(text: str, name: str, row: int, form: Form) -> bool:
    """Than every other value of its column, where those are all written alike."""
    others, columns = form.sample(name, row), form.columns
    if not text:
        is_read = name in (*columns.required, *columns.amounts, *columns.dates, columns.currency)
        return is_read and 0 < len(others) >= form.sampled - 1
    if name in columns.numbers:
        places = {_places(other, form.mark) for other in others}
        is_fixed = len(places) == 1 and (len(others) > 1 or others[0].endswith("0"))
        is_shorter = is_fixed and _places(text, form.mark) < min(places)
        return is_shorter or (text[-1] in f"({form.mark}" or text == "-")
    if name in (*columns.dates, columns.currency):
        return len({*map(len, others)}) == 1 and len(text) < len(others[0])
    is_repeated = len(others) > 2 * len({*others}) or name in columns.keys
    is_start = text not in others and any(other.startswith(text) for other in others)
    is_shortest = name not in columns.keys or (len(others) > 2 and len({*map(len, others)}) == 1)
    return is_start and is_repeated and is_shortest


def _places(text: str, mark: str) -> int:
    found = re.search(f"[{mark}]([0-9]*)", text)
    return len(found[1]) if found else 0
