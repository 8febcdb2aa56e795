"""Write an accepted delivery's files anew, with some cells replaced, or destroy their content.

These only add files. The caller amends the ledger, and then deletes what is no longer named.
"""

import json
import secrets
import tempfile
from collections.abc import Callable, Collection, Generator, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from typing import Any, BinaryIO, cast

import pyarrow as pa

from lakeweir.core.chain import read_document, sha256_of
from lakeweir.core.errors import DataError
from lakeweir.core.ports import Store
from lakeweir.core.records import drafted
from lakeweir.ingest.formats import read_chunks
from lakeweir.ingest.integrity import Hashed, originals
from lakeweir.ingest.ledger.records import (
    Accepted,
    Purged,
    Reading,
    Rereading,
    Rewritten,
    archive_folder,
    sources_by_file,
)
from lakeweir.ingest.readers import Chunk, UnreadableError
from lakeweir.ingest.status import NotAcceptedError
from lakeweir.ingest.transcript import read_transcript, write_transcript
from lakeweir.ingest.verify.bronze import BronzeWriter, Stamp
from lakeweir.ingest.verify.reread import scan_archive
from lakeweir.project.rules.entities import Entity

Edits = Mapping[str, Mapping[int, Mapping[str, str | None]]]
"""The new text of cells, by file or sheet, by row, and by Bronze's name for the column."""
Scrub = Callable[[Any], Any]
"""Takes erased values out of the free text of a parsed JSON document."""


def rewrite(
    accepted: Accepted,
    entity: Entity,
    lake: Store,
    edits: Edits,
    scrub: Scrub,
    personal: Collection[str],
    now: datetime,
) -> Accepted:
    """Write a transcript for each edited file, and new Bronze. Return their record."""
    before, new = accepted.reading, accepted
    files = accepted.manifest.files
    stamp = Stamp(accepted.attempt.run_id, accepted.attempt.recorded_at)
    try:
        for at, sources in enumerate(sources_by_file(files, before.sources)):
            if any(source.name in edits for source in sources):
                new = _transcribed(new, at, entity, lake, edits, scrub, now)
        bronze = BronzeWriter(lake, accepted.manifest, stamp)
        try:
            reading = scan_archive(new, entity, lake, bronze)
            _require_same_rows(before, reading)
            bronze.publish()
        finally:
            bronze.discard()
    except (NotAcceptedError, UnreadableError) as error:
        raise DataError(
            f"{accepted.entity} {accepted.delivery} holds values to erase, and its files cannot be "
            f"read as they were ({error}). Restore them, or supersede and purge the delivery."
        ) from error
    # What the checks found in the true values stands. Tokens would only puzzle them.
    profile = before.profile and before.profile.without(personal)
    reading = reading.changed(holds=before.holds, profile=profile)
    amended = _noted(new.changed(reading=reading), accepted, lake, now)
    text = scrub(amended.model_dump(mode="json"))
    return Accepted.model_validate(text).changed(earlier_name=accepted.earlier_name)


def purged(accepted: Accepted, lake: Store, was_void: bool, now: datetime) -> Accepted:
    """Return a delivery's record without its rows, or anything that quotes them."""
    empty: dict[str, object] = dict.fromkeys(("sources", "parts", "totals", "holds"), ())
    emptied = accepted.changed(
        reading=accepted.reading.changed(**empty, profile=None),
        rereadings=tuple(each.changed(failure=None) for each in accepted.rereadings),
        purged=Purged(at=now, rows=accepted.reading.rows, was_void=was_void),
    )
    return _noted(emptied, accepted, lake, now)


def _noted(new: Accepted, old: Accepted, lake: Store, now: datetime) -> Accepted:
    kept = set() if new.purged else set(new.archive)
    dropped = (*(p for p in old.archive if p not in kept), *(p.path for p in old.reading.parts))
    note = Rereading(
        at=now,
        options="",
        replaced_rows=True,
        amends=sha256_of(read_document(lake, old.path) or b""),
        dropped=dropped,
    )
    return new.changed(rereadings=(*new.rereadings, note))


def _transcribed(
    accepted: Accepted,
    at: int,
    entity: Entity,
    lake: Store,
    edits: Edits,
    scrub: Scrub,
    now: datetime,
) -> Accepted:
    file, stored = accepted.manifest.files[at], list(originals([accepted]))[at]
    entry = lake.stat(stored.path)
    if entry is None or stored.damage(lake, entry, rehash=True):
        raise UnreadableError(f"{stored.path} is gone, or has been changed")
    path = f"{archive_folder(accepted.manifest)}/transcripts/{secrets.token_hex(8)}.zip"
    with lake.open(entry) as source, tempfile.TemporaryFile() as scratch:
        if accepted.transcript_of(file):
            chunks = read_transcript(source, entity.file.nulls)
        else:
            chunks = read_chunks(source, file.path, entity)
        copy = cast(BinaryIO, scratch)
        with closing(_edited(chunks, file.path, edits)) as edited:
            write_transcript(edited, copy, lambda notes: json.dumps(scrub(json.loads(notes))))
        copy.seek(0)
        with drafted(lake, path) as draft:
            hashed = Hashed(copy, draft)
            sha256 = hashed.finish()
            draft.create()
    note = Rewritten(file=file.path, was=stored.sha256, sha256=sha256, bytes=hashed.size, at=now)
    return accepted.changed(
        archive=(*accepted.archive[:at], path, *accepted.archive[at + 1 :]),
        rewritten=(*accepted.rewritten, note),
    )


def _edited(chunks: Iterator[Chunk], path: str, edits: Edits) -> Generator[Chunk, None, None]:
    for chunk in chunks:
        rows, own = chunk.rows, edits.get(f"{path}#{chunk.sheet}" if chunk.sheet else path, {})
        numbers = enumerate(rows["_source_row"].to_pylist())
        found = {at: own[number] for at, number in numbers if number in own}
        for name in {name for cells in found.values() for name in cells} & {*rows.column_names}:
            texts = rows[name].to_pylist()
            for at, cells in found.items():
                texts[at] = cells.get(name, texts[at])
            place = rows.column_names.index(name)
            rows = rows.set_column(place, name, pa.array(texts, rows[name].type))
        yield replace(chunk, rows=rows)


def _require_same_rows(before: Reading, after: Reading) -> None:
    """Refuse if the files now read as other rows than Bronze has. That could change money."""
    ours, theirs = ([(s.name, s.rows) for s in each.sources] for each in (before, after))
    if ours != theirs or before.has_earlier_rows or before.parse_options != after.parse_options:
        raise UnreadableError("it was loaded under earlier rules, or by an earlier release")
