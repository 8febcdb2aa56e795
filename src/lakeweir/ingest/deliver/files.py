"""Putting local files into landing as one delivery, with a manifest made from them."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pydantic import ValidationError

from lakeweir.core.errors import DataError, UsageError
from lakeweir.core.ports import Draft, Store
from lakeweir.core.records import digest, drafted
from lakeweir.ingest.checksums import Checksums, is_checksum_file, subject_of
from lakeweir.ingest.formats import read_chunks
from lakeweir.ingest.ledger.counting import counting_rules
from lakeweir.ingest.manifest import (
    OUR_MANIFEST,
    Manifest,
    ManifestFile,
    ManifestTotal,
    landing_path,
    our_folder,
    unnamed_files,
)
from lakeweir.ingest.parse_cache import ParseCache
from lakeweir.ingest.readers import UnreadableError
from lakeweir.ingest.status import NotAcceptedError
from lakeweir.ingest.verify.hashing import Hashed
from lakeweir.project.load import Project
from lakeweir.project.parsing.schema import dotted, explain
from lakeweir.project.rules.entities import TIMES, Entity
from lakeweir.project.settings.senders import sender_folder


@dataclass(frozen=True)
class Parcel:
    entity: str
    files: Sequence[Path]
    delivery: str | None = None
    as_of: datetime | None = None
    supersedes: str | None = None
    rows: int | None = None
    """Of a single file, where they have been counted already."""
    totals: Sequence[ManifestTotal] = ()
    is_senders_count: bool = True
    """False where a pull has counted `rows` itself, since its source gives no count."""
    checksums: Callable[[Path], Checksums] = Checksums.in_folder
    """Those that lie beside a file, by its folder."""
    sender: str | None = None
    """On whose behalf it is delivered."""


@dataclass(frozen=True)
class Hashes:
    """A parcel whose files have been hashed and held against their checksums, but not yet read."""

    entity: Entity
    files: Sequence[Path]
    manifest: Manifest
    manifest_path: str
    is_counted: bool

    @classmethod
    def of(cls, project: Project, parcel: Parcel) -> "Hashes":
        entity = project.entity(parcel.entity)
        if entity.needs_as_of and parcel.as_of is None:
            why = "is a snapshot" if entity.kind == "snapshot" else "has `version: _as_of`"
            raise UsageError(f"{parcel.entity} {why}: say when it was taken, with --as-of.")
        if parcel.supersedes and parcel.supersedes == parcel.delivery:
            raise UsageError("A delivery cannot supersede itself. Give the correction a new --id.")
        files = data_files(parcel.files)
        names = _distinct_names(files)
        claims = [_claim(*pair, entity, parcel) for pair in zip(names, files, strict=True)]
        hashes = {str(claim["path"]): str(claim["sha256"]) for claim in claims}
        content = content_id(entity, hashes, parcel.as_of, parcel.supersedes)
        manifest = _manifest(
            parcel, content if parcel.delivery is None else parcel.delivery, claims
        )
        folder = our_folder(parcel.entity, manifest.delivery, content, names)
        folder = sender_folder(parcel.sender) + folder if parcel.sender else folder
        return cls(entity, files, manifest, f"{folder}/{OUR_MANIFEST}", parcel.rows is not None)

    def deliver(self, landing: Store, cache: ParseCache | None = None) -> Manifest:
        """The manifest is written last."""
        with ExitStack() as drafts:
            copies, claims = [], []
            for claim, file in zip(self.manifest.files, self.files, strict=True):
                path = landing_path(self.manifest_path, claim)
                copies.append(drafts.enter_context(drafted(landing, path)))
                claims.append(self._copy(file, claim, copies[-1], cache))
            manifest = self.manifest.model_copy(update={"files": tuple(claims)})
            last = drafts.enter_context(drafted(landing, self.manifest_path, manifest.document()))
            for draft in (*copies, last):
                draft.replace()
        return manifest

    def _copy(
        self, file: Path, claim: ManifestFile, copy: Draft, cache: ParseCache | None
    ) -> ManifestFile:
        """Counts its records on the way."""
        keeping = cache.keeping(claim, self.entity) if cache else nullcontext()
        with file.open("rb") as source, keeping as keep:
            hashed, rows = Hashed(source, copy), claim.rows
            chunks = read_chunks(hashed.buffered(), claim.path, self.entity)
            try:
                for chunk in () if self.is_counted else chunks:
                    rows += chunk.rows.num_rows
                    if keep:
                        keep(chunk)
            except UnreadableError as error:
                raise DataError(f"{file} {error}. Nothing was delivered.") from error
            if hashed.finish() != claim.sha256:
                raise DataError(f"{file} changed while it was being delivered. Try again.")
        return claim.model_copy(update={"rows": rows})


def deliver(
    project: Project, landing: Store, parcel: Parcel, cache: ParseCache | None = None
) -> tuple[str, Manifest]:
    """Returns the manifest, and its path in landing. `cache` is for the laptop's own landing."""
    hashes = Hashes.of(project, parcel)
    return hashes.manifest_path, hashes.deliver(landing, cache)


def content_id(
    entity: Entity, hashes: Mapping[str, str], as_of: datetime | None, supersedes: str | None = None
) -> str:
    """The id of a delivery that nobody has named, from its files' hashes by their names."""
    content = digest(sorted(hashes.values()), as_of, supersedes)
    is_undated = set(entity.types.values()).isdisjoint(TIMES)
    if entity.kind == "lines" and is_undated and not entity.files_overlap:
        content = digest(content, sorted(hashes))  # July's payroll may equal June's.
    return content[:16]


def data_files(files: Sequence[Path]) -> list[Path]:
    """Without the checksum files that a pattern such as `inbox/*` has swept in."""
    if data := [file for file in files if not is_checksum_file(file.name)]:
        return data
    raise UsageError("Those are checksum files. Name the data, and they are checked with it.")


def take_strays(landing: Store, folder: Path, delivered: Sequence[Path]) -> None:
    """A file that lay in landing without a manifest is moved, or it would be sent again."""
    root, paths = folder.resolve(), {file.resolve() for file in delivered}
    if any(path.is_relative_to(root) for path in paths):
        for entry in unnamed_files(landing):
            file = root / entry.path
            if file in paths or file.with_name(subject_of(file.name) or file.name) in paths:
                landing.delete(entry)


def _distinct_names(files: Sequence[Path]) -> list[str]:
    if len({file.resolve() for file in files}) < len(files):
        raise UsageError("A file is named twice, so its rows would count twice.")
    uses = Counter(file.name.casefold() for file in files)
    return [
        file.name if uses[file.name.casefold()] == 1 else f"{position}/{file.name}"
        for position, file in enumerate(files, start=1)
    ]


def _claim(name: str, file: Path, entity: Entity, parcel: Parcel) -> dict[str, object]:
    with file.open("rb") as source:
        hashed = Hashed(source)
        sha256 = hashed.finish()
    try:
        sha256_from = parcel.checksums(file.parent).verify(file.name, sha256)
    except NotAcceptedError as refusal:
        raise DataError(f"{refusal.detail}. Nothing was delivered.") from refusal
    is_senders_count = parcel.rows is not None and parcel.is_senders_count
    return {
        "path": name,
        "bytes": hashed.size,
        "sha256": sha256,
        "sha256_from": sha256_from,
        "rows": parcel.rows or 0,
        "counted_under": None if is_senders_count else counting_rules(entity),
    }


def _manifest(parcel: Parcel, delivery: str, files: list[dict[str, object]]) -> Manifest:
    fields = {"entity": parcel.entity, "as_of": parcel.as_of, "supersedes": parcel.supersedes}
    claims = {"files": files, "totals": parcel.totals}
    try:
        return Manifest.model_validate(
            {"manifest_version": 1, "delivery": delivery, **claims, **fields}
        )
    except ValidationError as error:
        faults = (f"{dotted(at)}: {why}" for at, why in explain(error, Manifest))
        raise UsageError("\n".join(faults)) from error
