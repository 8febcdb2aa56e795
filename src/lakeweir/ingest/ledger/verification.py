"""Say whether a delivery was verified against its sender's own figures, or only counted by us."""

from collections import Counter
from collections.abc import Iterable, Iterator

from lakeweir.core.causes import Cause
from lakeweir.core.records import Value
from lakeweir.ingest.ledger.records import Accepted, SourceFile, sources_by_file
from lakeweir.ingest.manifest import ManifestFile, is_in_our_folder

ONLY_COUNTED = "only counted by Lakeweir"
_DISAGREEING = (Cause.FILE_TOTAL_MISMATCH, Cause.CUT_SHORT)


class Verification(Value):
    verified: int = 0
    only_counted: int = 0
    against: tuple[str, ...] = ()

    @classmethod
    def of(cls, deliveries: Iterable[Accepted]) -> "Verification":
        figures = Counter(map(verified_against, deliveries))
        against = sorted({each for own in figures for each in own})
        return cls(
            verified=figures.total() - figures[()], only_counted=figures[()], against=against
        )

    def __add__(self, other: "Verification") -> "Verification":
        return Verification(
            verified=self.verified + other.verified,
            only_counted=self.only_counted + other.only_counted,
            against=sorted({*self.against, *other.against}),
        )

    def __str__(self) -> str:
        parts = ((self.verified, in_words(self.against)), (self.only_counted, ONLY_COUNTED))
        return "; ".join(f"{number:,} {how}" for number, how in parts if number)


def verified_against(accepted: Accepted) -> tuple[str, ...]:
    """Name the sender's figures, like `checksum`, that it matched. Empty if any file has none."""
    files = accepted.manifest.files
    sources = sources_by_file(files, accepted.reading.sources)
    figures = [set(_of_file(accepted, *pair)) for pair in zip(files, sources, strict=True)]
    return tuple(sorted(set().union(*figures))) if all(figures) else ()


def in_words(against: Iterable[str]) -> str:
    listed = ", ".join(against)
    return f"verified against the sender's own figures ({listed})" if listed else ONLY_COUNTED


def _of_file(accepted: Accepted, file: ManifestFile, sources: list[SourceFile]) -> Iterator[str]:
    if file.sha256_from:
        yield "checksum"
    if file.counted_under is None and not _may_be_our_count(accepted, file):
        yield "count" if is_in_our_folder(accepted.attempt.manifest_path) else "manifest"
    names = {file.path, *(source.name for source in sources)}
    was_released = any(h.cause in _DISAGREEING and h.file in names for h in accepted.reading.holds)
    if not was_released and all(source.verified for source in sources if source.rows):
        yield from (figure for source in sources for figure in source.verified)


def _may_be_our_count(accepted: Accepted, file: ManifestFile) -> bool:
    # The records of 0.1.0 do not say whether an API counted what was pulled from it.
    is_ours = accepted.format_version == 1 and is_in_our_folder(accepted.attempt.manifest_path)
    return is_ours and file.path.endswith(".jsonl")
