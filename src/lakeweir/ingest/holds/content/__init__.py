"""The content checks, which look for signs that a file's values would be misread.

Each detector first asks something cheap of a whole column, such as whether any of its bytes is a
comma. Where the answer is plain, it looks at a small sample and no more.
"""

from itertools import chain, islice

from lakeweir.core.records import digest
from lakeweir.ingest.holds.content.amounts import Units
from lakeweir.ingest.holds.content.cards import Cards
from lakeweir.ingest.holds.content.currencies import Currencies
from lakeweir.ingest.holds.content.dates import DateOrder, Epochs
from lakeweir.ingest.holds.content.detector import Detector, Page
from lakeweir.ingest.holds.content.headings import heading_holds
from lakeweir.ingest.holds.content.ids import IdDigits
from lakeweir.ingest.holds.content.marks import DecimalMark
from lakeweir.ingest.holds.content.presence import Presence
from lakeweir.ingest.holds.content.repeats import Repeats
from lakeweir.ingest.holds.content.scales import Scales
from lakeweir.ingest.holds.content.shifts import Shifts
from lakeweir.ingest.holds.content.signs import Direction, Sides
from lakeweir.ingest.holds.content.states import Wording
from lakeweir.ingest.holds.profile import Profile
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.readers import Chunk
from lakeweir.project.rules.entities import Entity

_DETECTORS = (
    *(Presence, Shifts, Wording, Repeats),
    *(IdDigits, DateOrder, Epochs, DecimalMark, Units, Scales, Currencies, Direction, Sides),
)
_FIRST_SAMPLE, _LATER_SAMPLES = 100, 20


def content_options(entity: Entity) -> str:
    """A digest of the rules that the values are checked against."""
    of_column = {"type", "scale", "allowed", "headers", "join", "compute", "epoch", "minor_units"}
    rules = entity.model_dump(
        exclude_defaults=True,
        include={
            **dict.fromkeys(("key", "version", "files_overlap", "where", "deleted_when"), True),
            "currency": True,
            "allow_card_numbers": True,
            "parents": {"__all__": {"columns"}},
            "file": {"decimal_mark", "date_order", "century"},
            "columns": {"__all__": {*of_column, "currency", "default", "signs"}},
        },
    )
    return digest(rules)


class ContentChecks:
    def __init__(self, entity: Entity) -> None:
        self._entity = entity
        self._detectors: dict[str, list[Detector]] = {}
        self._headings: list[Hold] = []
        self._cards: dict[str, Cards] = {}

    def add(self, source: str, chunk: Chunk) -> None:
        if source not in self._cards:
            self._cards[source] = Cards(self._entity, source)
        self._cards[source].add(chunk)
        if not self._headings:
            self._headings += islice(heading_holds(self._entity, source, chunk), 1)
        rows = chunk.rows
        if rows["_malformed"].null_count < rows.num_rows:
            rows = rows.filter(rows["_malformed"].is_null())
        if not rows.num_rows:
            return
        is_first = source not in self._detectors
        if is_first:
            self._detectors[source] = [kind(self._entity, source, chunk) for kind in _DETECTORS]
        headers = [section.row for section in chunk.sections]
        page = Page(self._entity, rows, headers, _FIRST_SAMPLE if is_first else _LATER_SAMPLES)
        for detector in self._detectors[source]:
            detector.read(page)

    @property
    def holds(self) -> list[Hold]:
        """The holds found so far, keeping only the first for each cause but CARD_NUMBERS."""
        detectors = chain.from_iterable(self._detectors.values())
        found = [hold for detector in detectors for hold in detector.holds()] + self._headings
        cards = [hold for each in self._cards.values() for hold in each.holds()]
        return cards + list({hold.cause: hold for hold in reversed(found)}.values())[::-1]

    @property
    def profile(self) -> Profile:
        detectors = chain.from_iterable(self._detectors.values())
        return Profile.of([part for detector in detectors for part in detector.profile()])
