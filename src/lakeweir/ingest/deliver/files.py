"""Put local files into landing as one delivery, with a manifest made from them."""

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
from lakeweir.ingest.integrity import Hashed
from lakeweir.ingest.ledger.control_totals import counting_rules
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
from lakeweir.project.load import Project
from lakeweir.project.parsing import dotted, explain
from lakeweir.project.rules.entities import TIMES, Entity
from lakeweir.project.settings.senders import sender_folder


class NotDeliveredError(DataError):
    def __init__(self, why: str) -> None:
        super().__init__(f"{why} Nothing was delivered.")
        self.why = why


@dataclass(frozen=True)
class DeliveryRequest:
    entity: str
    files: Sequence[Path]
    delivery: str | None = None
    as_of: datetime | None = None
    supersedes: str | None = None
    rows: int | None = None
    """The count of a single file's rows, if it is known already."""
    totals: Sequence[ManifestTotal] = ()
    is_senders_count: bool = True
    """False where a pull has counted `rows` itself, since its source gives no count."""
    checksums: Callable[[Path], Checksums] = Checksums.in_folder
    sender: str | None = None


@dataclass(frozen=True)
class Prepared:
    """A delivery whose files are hashed and checked against their checksums, but not yet parsed."""

    entity: Entity
    files: Sequence[Path]
    manifest: Manifest
    manifest_path: str
    is_counted: bool

    @classmethod
    def of(cls, project: Project, request: DeliveryRequest) -> "Prepared":
        entity = project.entity(request.entity)
        if entity.needs_as_of and request.as_of is None:
            why = "is a snapshot" if entity.kind == "snapshot" else "has `version: _as_of`"
            raise UsageError(f"{request.entity} {why}: say when it was taken, with --as-of.")
        if request.supersedes and request.supersedes == request.delivery:
            raise UsageError("A delivery cannot supersede itself. Give the correction a new --id.")
        files = data_files(request.files)
        names = _distinct_names(files)
        claims = [_claim(*pair, entity, request) for pair in zip(names, files, strict=True)]
        hashes = {str(claim["path"]): str(claim["sha256"]) for claim in claims}
        content = content_id(entity, hashes, request.as_of, request.supersedes)
        delivery = content if request.delivery is None else request.delivery
        manifest = _manifest(request, delivery, claims)
        folder = our_folder(request.entity, manifest.delivery, content, names)
        folder = sender_folder(request.sender) + folder if request.sender else folder
        return cls(entity, files, manifest, f"{folder}/{OUR_MANIFEST}", request.rows is not None)

    def deliver(self, landing: Store, cache: ParseCache | None = None) -> Manifest:
        """Copy the files into landing, and publish the manifest last."""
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
        """Copy one file, and return its manifest entry with the records counted on the way."""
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
                raise NotDeliveredError(f"{file} {error}.") from error
            if hashed.finish() != claim.sha256:
                raise DataError(f"{file} changed while it was being delivered. Try again.")
        return claim.model_copy(update={"rows": rows})


def deliver(
    project: Project, landing: Store, request: DeliveryRequest, cache: ParseCache | None = None
) -> tuple[str, Manifest]:
    """Deliver files to landing. Return the manifest's path and the manifest. `cache` is local."""
    prepared = Prepared.of(project, request)
    return prepared.manifest_path, prepared.deliver(landing, cache)


def content_id(
    entity: Entity, hashes: Mapping[str, str], as_of: datetime | None, supersedes: str | None = None
) -> str:
    """Derive a default delivery id from the files' hashes, which are keyed by file name."""
    content = digest(sorted(hashes.values()), as_of, supersedes)
    is_undated = set(entity.types.values()).isdisjoint(TIMES)
    if entity.kind == "lines" and is_undated and not entity.files_overlap:
        content = digest(content, sorted(hashes))  # July's payroll may equal June's.
    return content[:16]


def data_files(files: Sequence[Path]) -> list[Path]:
    """Drop the checksum files that a pattern such as `inbox/*` has matched along with the data."""
    if data := [file for file in files if not is_checksum_file(file.name)]:
        return data
    raise UsageError("Those are checksum files. Name the data, and they are checked with it.")


def take_strays(landing: Store, folder: Path, delivered: Sequence[Path]) -> None:
    """Delete delivered files that lay in landing without a manifest, so they are not sent again."""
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


def _claim(name: str, file: Path, entity: Entity, request: DeliveryRequest) -> dict[str, object]:
    with file.open("rb") as source:
        hashed = Hashed(source)
        sha256 = hashed.finish()
    try:
        sha256_from = request.checksums(file.parent).verify(file.name, sha256)
    except NotAcceptedError as refusal:
        raise NotDeliveredError(f"{refusal.detail}.") from refusal
    is_senders_count = request.rows is not None and request.is_senders_count
    return {
        "path": name,
        "bytes": hashed.size,
        "sha256": sha256,
        "sha256_from": sha256_from,
        "rows": request.rows or 0,
        "counted_under": None if is_senders_count else counting_rules(entity),
    }


def _manifest(request: DeliveryRequest, delivery: str, files: list[dict[str, object]]) -> Manifest:
    fields = {"entity": request.entity, "as_of": request.as_of, "supersedes": request.supersedes}
    claims = {"delivery": delivery, "files": files, "totals": request.totals}
    try:
        return Manifest.model_validate({"manifest_version": 1, **claims, **fields})
    except ValidationError as error:
        faults = (f"{dotted(at)}: {why}" for at, why in explain(error, Manifest))
        raise UsageError("\n".join(faults)) from error
