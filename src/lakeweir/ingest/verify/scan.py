"""Read a delivery's files once, to hash, copy, count, total and convert the same bytes."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from itertools import groupby
from typing import BinaryIO

from lakeweir.core import limits
from lakeweir.core.causes import Cause
from lakeweir.core.ports import Draft
from lakeweir.core.records import digest
from lakeweir.ingest.binding import money_in_files, needed_columns
from lakeweir.ingest.formats import read_chunks
from lakeweir.ingest.holds.content import ContentChecks, content_options
from lakeweir.ingest.holds.content.cards import without_numbers
from lakeweir.ingest.integrity import Hashed
from lakeweir.ingest.ledger.control_totals import (
    Count,
    claimed_sum,
    counted_total,
    total_options,
    totalled_column,
)
from lakeweir.ingest.ledger.hold import Hold
from lakeweir.ingest.ledger.records import Reading, Rewritten, SourceFile, Total
from lakeweir.ingest.manifest import Manifest, ManifestFile
from lakeweir.ingest.parse_cache import ParseCache
from lakeweir.ingest.readers import Chunk, UnreadableError
from lakeweir.ingest.readers.limits import require
from lakeweir.ingest.readers.table.columns import record_options
from lakeweir.ingest.readers.table.extents import Extent, GrandTotal, unmet
from lakeweir.ingest.status import NotAcceptedError
from lakeweir.ingest.transcript import read_transcript
from lakeweir.ingest.verify.bronze import BronzeWriter
from lakeweir.ingest.verify.totals import Tally
from lakeweir.project.rules.entities import Entity
from lakeweir.project.rules.headers import answering


def parse_options(entity: Entity) -> str:
    """A digest of the rules that decide what Bronze holds."""
    return digest(*entity.file.parsing)


def size_fault(file: ManifestFile, size: int) -> Iterator[NotAcceptedError]:
    if size != file.bytes:
        yield NotAcceptedError(
            Cause.SHORT_READ if size < file.bytes else Cause.SIZE_MISMATCH,
            f"{file.path} has {size} bytes, and its manifest says {file.bytes}",
        )


def new_tally(entity: Entity, manifest: Manifest) -> Tally:
    claimed = filter(None, (totalled_column(entity, total) for total in manifest.totals))
    return Tally(entity, [*money_in_files(entity), *claimed])


class Scan:
    """One pass over a delivery. `faults` collects every way that it differs from its manifest."""

    def __init__(
        self,
        entity: Entity,
        manifest: Manifest,
        bronze: BronzeWriter | None,
        cache: ParseCache | None = None,
    ) -> None:
        self._cache = cache
        self._entity = entity
        self._manifest = manifest
        self._bronze = bronze
        self._tally = new_tally(entity, manifest)
        self._content = ContentChecks(entity)
        self._holds: dict[tuple[str, Cause], Hold] = {}
        self._extents: dict[str, list[Extent]] = defaultdict(list)
        self._grand_totals: list[tuple[str, str, GrandTotal]] = []
        self._sums_of: dict[str, list[Decimal]] = defaultdict(list)
        self._sources: dict[str, SourceFile] = {}
        self._layouts: dict[str, dict[tuple[str, ...], None]] = {}
        self._figures: dict[str, set[tuple[str, ...]]] = {}
        self._columns: set[str] = set()
        self._malformed = 0
        self.faults: list[NotAcceptedError] = []

    def read(
        self,
        file: ManifestFile,
        source: BinaryIO,
        copy: Draft | None = None,
        transcript: Rewritten | None = None,
    ) -> None:
        parsed = self._cache.chunks(file, self._entity) if self._cache else None
        hashed, names = Hashed(source, copy), set()
        if transcript:
            file = file.model_copy(update=transcript.model_dump(include={"bytes", "sha256"}))
            parsed = read_transcript(hashed.buffered(), self._entity.file.nulls)
        try:
            chunks = parsed or read_chunks(hashed.buffered(), file.path, self._entity)
            # Each member of a zip has its own pages and grand total, as a file has.
            for member, own in groupby(chunks, lambda chunk: chunk.member):
                path, before = f"{file.path}#{member}" if member else file.path, self._sums()
                names |= {self._take(file, path, chunk) for chunk in own}
                self._sums_of[path] = [total - before[key] for key, total in self._sums().items()]
            self.faults += Count.of(file, [self._sources[n] for n in names]).faults(self._entity)
        except UnreadableError as error:
            self._fault(Cause.UNREADABLE_FILE, f"{file.path} {error}")
        sha256 = hashed.finish()
        self.faults += size_fault(file, hashed.size)
        if sha256 != file.sha256:
            self._fault(
                Cause.HASH_MISMATCH,
                f"{file.path} has SHA-256 {sha256}, and its manifest says {file.sha256}",
            )

    def finish(self) -> Reading:
        records = sum(source.rows for source in self._sources.values())
        for path, hold in unmet(self._extents, records, self._manifest.entity):
            self._hold(path, path, hold)
        for path, name, total in self._grand_totals:
            # A table by itself has been checked against its total already, and more exactly.
            is_alone = len(self._sources) == 1 and not total.beside
            sums = [] if is_alone else [*self._sums_of[path], *self._sums().values()]
            if total.disagrees(sums):
                self._hold(path, name if total.hold.row else path, total.hold)
        return Reading(
            parse_options=parse_options(self._entity),
            total_options=total_options(self._entity),
            sources=tuple(self._sources.values()),
            parts=self._bronze.finish() if self._bronze else (),
            totals=self._tally.totals,
            record_options=record_options(self._entity),
            evidence_options=content_options(self._entity),
            holds=without_numbers([*self._holds.values(), *self._content.holds]),
            profile=self._content.profile,
        )

    def compare_totals(self) -> None:
        can_compare, totals = cache(self._can_compare), self._tally.totals
        for claim in self._manifest.totals:
            if not can_compare(totalled_column(self._entity, claim)):
                continue
            found = counted_total(self._entity, claim, totals)
            total = found[0] if found else Total(column=claim.column, currency=claim.currency)
            if len(found) > 1:
                self._fault(
                    Cause.TOTAL_MISMATCH,
                    f"{claim.column} is in several currencies, which are never added together; "
                    "give one total for each",
                )
            elif total.sum != claimed_sum(self._entity, claim, total):
                amount = f"{total.sum:f} {total.currency or ''}".strip()
                left_out = {"unreadable": total.unreadable, "malformed": self._malformed}
                beside = "".join(f", with {n} {what}" for what, n in left_out.items() if n)
                self._fault(
                    Cause.TOTAL_MISMATCH,
                    f"{claim.column} adds up to {amount}{beside}, "
                    f"and the manifest says {claim.sum:f}",
                )

    def _sums(self) -> dict[tuple[str, str | None], Decimal]:
        return defaultdict(Decimal, {(t.column, t.currency): t.sum for t in self._tally.totals})

    def _can_compare(self, name: str | None) -> bool:
        # No total is compared where columns have drifted, since the hold for that says more.
        entity = self._entity
        names = [name, name and entity.currency_column_of(name)]
        sources = [source for source in self._sources.values() if source.rows]
        needed = needed_columns(entity)
        return not any(
            len(found) > 1 or (not found and name in needed)
            for name in filter(None, names)
            for part in entity.parts(name)
            for found in (answering(part, source.columns) for source in sources)
        )

    def _take(self, file: ManifestFile, path: str, chunk: Chunk) -> str:
        """Add one chunk to the counts, checks and Bronze. Return its file's or sheet's name."""
        name = f"{file.path}#{chunk.sheet}" if chunk.sheet else file.path
        source = self._sources.get(name) or SourceFile(name=name, rows=0, columns=())
        count: int = chunk.rows.num_rows
        columns = tuple(dict.fromkeys((*source.columns, *chunk.used_columns)))
        self._columns.update(columns)
        require(limits.COLUMNS, len(self._columns))
        layouts = self._layouts.setdefault(name, {})
        layouts |= dict.fromkeys(chunk.layouts)
        skipped = sorted(source.skipped_rows + chunk.skipped_rows, key=lambda line: line.row)
        self._sources[name] = SourceFile(
            name=name,
            rows=source.rows + count,
            columns=columns,
            layouts=tuple(layouts) if len(layouts) > 1 else (),
            skipped_rows=tuple(skipped),
            has_padded_ids=source.has_padded_ids or chunk.has_padded_ids,
            sheets_left_out=chunk.sheets_left_out,
            statements=source.statements + chunk.statements,
            listings=source.listings + chunk.listings,
            verified=self._verified(name, chunk),
            format=chunk.format,
            doubts=tuple(dict.fromkeys(source.doubts + chunk.doubts)),
        )
        self._malformed += count - chunk.rows["_malformed"].null_count
        self._tally.add(chunk.rows)
        self._content.add(name, chunk)
        for hold in chunk.holds:
            # A sender's own count of bytes and rows shows a cut better than a last line can.
            # It says nothing of a page or a closing balance that the sender never had.
            is_last_line = hold.cause is Cause.CUT_SHORT and hold.row is not None
            if not is_last_line or file.counted_under:
                self._hold(path, name if hold.row else path, hold)
        self._extents[path] += chunk.extents
        self._grand_totals += ((path, name, total) for total in chunk.grand_totals)
        if self._bronze:
            self._bronze.write(name, chunk)
        return name

    def _verified(self, name: str, chunk: Chunk) -> tuple[str, ...]:
        """Name the file's own figures, like `balances`, that vouch for all of its records."""
        said = self._figures.setdefault(name, set())
        if chunk.verified is not None:
            said.add(chunk.verified)
        return tuple(sorted(set().union(*said))) if all(said) else ()

    def _hold(self, path: str, name: str, hold: Hold) -> None:
        named = hold.changed(file=name, detail=f"{name} {hold.detail}")
        self._holds.setdefault((path, hold.cause), named)

    def _fault(self, cause: Cause, detail: str) -> None:
        self.faults.append(NotAcceptedError(cause, detail))
