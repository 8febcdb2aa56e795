"""A running balance that the rules do not declare, and that still shows a line to be missing."""

from itertools import pairwise

import numpy as np
import pyarrow as pa

from lakeweir.ingest.readers.summaries.coincidences import signed_amounts
from lakeweir.ingest.readers.summaries.runs import rough_amounts
from lakeweir.ingest.readers.table.form import Form
from lakeweir.project.values.shapes import number

_LEAST_STEPS = 4
"""That fit, for each that does not."""
_MOST_COLUMNS = 50

Step = tuple[int, int]


def first_gap(rows: pa.Table, form: Form) -> int | None:
    """The row at which the balance jumps, where it rolls forward nearly everywhere else."""
    name = form.columns.balance
    if not (name and form.columns.amounts and rows.num_rows > _LEAST_STEPS):
        return None
    numbers, amounts = rows["_source_row"].to_numpy(), signed_amounts(rows, form)
    after = np.round(rough_amounts(rows[name], form.mark), 2)
    is_stated = np.array(rows[name].is_valid()) & (amounts != 0)
    # A title or an empty line between two rows may start another account.
    stated: list[int] = np.flatnonzero(is_stated).tolist()
    pairs = [(a, b) for a, b in pairwise(stated) if numbers[b] - numbers[a] == 1]
    for sign in (1, -1):
        before = np.round(after - sign * amounts, 2)
        # Lines of one day may be in any order, and then each still follows some other.
        is_start = is_stated & ~np.isin(before, after)
        for steps in (pairs, [(b, a) for a, b in pairs]):
            fitting = [(a, b) for a, b in steps if before[b] == after[a]]
            if len(fitting) < _LEAST_STEPS * (len(steps) - len(fitting)) or is_start.sum() < 2:
                continue
            for a, b in [(a, b) for a, b in steps if is_start[b]][:10]:
                if not _is_explained(rows, (a, b), abs(before[b] - after[a]), fitting, form):
                    return int(numbers[max(a, b)])
    return None


def _is_explained(rows: pa.Table, step: Step, jump: float, fitting: list[Step], form: Form) -> bool:
    """By another account or currency, or by a figure of the line itself, such as a fee."""
    for name in rows.column_names[2:][:_MOST_COLUMNS]:
        cells = rows[name].to_pylist()
        figure = number((cells[step[1]] or "")[:50], form.mark)
        # A fee that was added to the amount, and is taken off the balance, shows twice.
        if figure and any(abs(times * abs(float(figure)) - jump) < 0.005 for times in (1, 2)):
            return True
        if cells[step[0]] != cells[step[1]] and all(cells[a] == cells[b] for a, b in fitting):
            return True
    return False
