"""Where visuals go on a page: in rows, which share its width without overlap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lakeweir.outputs.powerbi.visuals import Json, Visual

WIDTH, HEIGHT = 1280, 720
_GAP = 16


@dataclass(frozen=True)
class Row:
    """Visuals side by side, which share the page's width."""
    visuals: Sequence[Visual]
    height: int | None = None
    """Rows without one share what the others leave."""
    first_share: int = 1
    """How many times as wide the first visual is as each other."""


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    rows: Sequence[Row]
    filters: Sequence[Json] = ()


def placed(page: Page) -> Iterator[tuple[Visual, Json]]:
    """Yield each visual with its position, in reading order, which is also the Tab key's."""
    rows = [row for row in page.rows if row.visuals]
    free = HEIGHT - _GAP - sum(_GAP + (row.height or 0) for row in rows)
    share = free // sum(row.height is None for row in rows)
    y, order = _GAP, 0
    for row in rows:
        height, x, count = row.height or share, _GAP, len(row.visuals)
        unit = (WIDTH - _GAP * (count + 1)) // (count - 1 + row.first_share)
        for index, visual in enumerate(row.visuals):
            width = unit * (1 if index else row.first_share)
            box = {"x": x, "y": y, "z": order, "height": height, "width": width}
            yield visual, box | {"tabOrder": order}
            x, order = x + width + _GAP, order + 1000
        y += height + _GAP
