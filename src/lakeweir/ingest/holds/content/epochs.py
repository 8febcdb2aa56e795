"""Times since 1970 in a coarser unit than the rules count, which would all fall in early 1970."""

import re
from collections import defaultdict
from collections.abc import Iterator

from lakeweir.core.causes import Cause
from lakeweir.ingest.holds import remedies
from lakeweir.ingest.holds.content.detector import Detector, Page, Seen, Source, together
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.project.rules.entities import Entity

_OUR_TIME = {"s": r"[12][0-9]{9}(?:[.,][0-9]*)?", "ms": r"[12][0-9]{12}(?:[.,][0-9]*)?"}
_COARSER = {"ms": ["s"], "us": ["s", "ms"]}


class Epochs(Detector):
    def __init__(self, entity: Entity, source: Source) -> None:
        super().__init__(entity, source)
        columns = entity.read_columns.items()
        self._tried = [
            (name, unit) for name, c in columns for unit in _COARSER.get(c.epoch or "", ())
        ]
        self._found: dict[tuple[str, str], Seen] = defaultdict(Seen)
        self._rows = 0

    def add(self, page: Page) -> None:
        self._rows += page.rows.num_rows
        for name, unit in self._tried:
            fitting = (
                s for s in page.declared(name).sample if re.fullmatch(_OUR_TIME[unit], s.text)
            )
            self._found[name, unit] = together([self._found[name, unit], *fitting])

    def holds(self) -> Iterator[Hold]:
        for (name, unit), seen in self._found.items():
            # Someone may be born in January 1970, but nothing was last changed then.
            if seen and (name == self.entity.version or 4 * seen.times > self._rows):
                detail = f"{name} is {seen.said}, which the rules read as a time in early 1970"
                remedy = remedies.other_format(f"columns.{name}.epoch", unit)
                yield self.hold(Cause.OTHER_UNIT, seen.row, detail, remedy)
