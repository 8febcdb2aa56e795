"""When a file's records are as many as its manifest says, and when they need not be."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from lakeweir.core.causes import Cause
from lakeweir.core.records import digest
from lakeweir.ingest.binding import needed_columns
from lakeweir.ingest.ledger.records import SourceFile, sources_by_file
from lakeweir.ingest.manifest import Manifest, ManifestFile
from lakeweir.ingest.readers.table.columns import record_options
from lakeweir.ingest.status import NotAcceptedError
from lakeweir.project.rules.entities import Entity

NOT_COUNTED = "not counted"
"""In `counted_under`, where we wrote a manifest without parsing its file."""


def counting_rules(entity: Entity) -> str:
    """A digest of the rules that decide what a record is. The columns tell the header's row."""
    headers = {name: entity.parts(name) for name in entity.read_columns}
    return digest(
        entity.file.parsing, headers, sorted(needed_columns(entity)), record_options(entity)
    )


@dataclass(frozen=True)
class Count:
    """One file of a manifest, as it was read."""

    claim: ManifestFile
    records: int
    skipped: tuple[int, ...]
    """How many lines there are of each kind that is no record."""

    @classmethod
    def of(cls, claim: ManifestFile, own: Sequence[SourceFile]) -> "Count":
        """From the file's own sources: itself, or its sheets."""
        kinds = Counter(line.kind for source in own for line in source.skipped_rows)
        return cls(claim, sum(source.rows for source in own), tuple(kinds.values()))

    @classmethod
    def each(cls, claims: Sequence[ManifestFile], sources: Sequence[SourceFile]) -> list["Count"]:
        return list(map(cls.of, claims, sources_by_file(claims, sources)))

    @property
    def difference(self) -> int:
        return self.claim.rows - self.records

    @property
    def is_right(self) -> bool:
        """A sender may count totals, repeated headers and the like: of each kind, all or none."""
        return self.difference in map(sum, product(*((0, count) for count in self.skipped)))

    @property
    def explanation(self) -> str | None:
        """Why the manifest has another count, and nothing is lost."""
        if self.difference and self.is_right:
            return "its manifest counts lines that are no records, such as totals"
        if self.difference and self.claim.counted_under:
            return "it was counted under earlier rules"
        return None

    def faults(self, entity: Entity) -> Iterator[NotAcceptedError]:
        """A sender's count stands whatever the rules. Our own stands as long as they do."""
        if not self.is_right and self.claim.counted_under in (None, counting_rules(entity)):
            beside = f", beside {sum(self.skipped)} lines that are none" * bool(self.skipped)
            yield NotAcceptedError(
                Cause.ROW_COUNT_MISMATCH,
                f"{self.claim.path} has {self.records} records{beside}, "
                f"and its manifest says {self.claim.rows}",
            )


def with_counts(manifest: Manifest, sources: Sequence[SourceFile], entity: Entity) -> Manifest:
    """The reading's count, if the manifest has none."""
    if any(file.counted_under != NOT_COUNTED for file in manifest.files):
        return manifest
    under = counting_rules(entity)
    files = tuple(
        count.claim.model_copy(update={"rows": count.records, "counted_under": under})
        for count in Count.each(manifest.files, sources)
    )
    return manifest.model_copy(update={"files": files})
