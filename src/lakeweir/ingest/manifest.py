"""The manifest, in which a sender says what it has delivered, and the files that it names."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from pathlib import PurePosixPath, PureWindowsPath
from typing import Annotated, BinaryIO, Literal, Self

from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from lakeweir.core import limits
from lakeweir.core.causes import Cause
from lakeweir.core.ports import ChangedError, Entry, OutsideStoreError, Store
from lakeweir.core.records import Exact, digest, safe_name
from lakeweir.ingest.json_depth import limit_passed
from lakeweir.ingest.status import NotAcceptedError
from lakeweir.project.parsing import Declared, Time, dotted, explain
from lakeweir.project.settings.senders import split_sender

SUFFIX = ".manifest.json"
OUR_MANIFEST = f"delivery{SUFFIX}"
LONGEST_LABEL = 200
_OUR_FOLDER = re.compile(r"[^/]+/([\w-]*-)?[0-9a-f]{20}-[0-9a-f]{8}/")
HIDDEN = re.compile(r"(^|/)(\.|~\$|(thumbs\.db|desktop\.ini)$)", re.IGNORECASE)


def is_manifest(path: str) -> bool:
    # macOS leaves a `._` file of metadata beside each file that it copies to a share.
    return path.lower().endswith(SUFFIX) and not path.rpartition("/")[2].startswith("._")


def our_folder(entity: str, name: str, *content: object) -> str:
    """Name the landing folder of a delivery that we write. Other content gets another folder."""
    return f"{entity}/{safe_name(name)}-{digest(*content)[:8]}"


def is_in_our_folder(path: str) -> bool:
    """Whether Lakeweir put this file into landing, and so writes its manifest."""
    return bool(_OUR_FOLDER.match(split_sender(path)[1]))


def _printable(text: str) -> str:
    if re.search(r"[\x00-\x1f\x7f-\x9f]", text):
        raise ValueError(f"{text!r} holds a control character")
    return text


def _storable(text: str) -> str:
    if re.search(r"[\ud800-\udfff]", text):
        raise ValueError(f"{text!r} holds half a character")
    return text


def _beside_manifest(text: str) -> str:
    path = PurePosixPath(text.replace("\\", "/"))
    if PureWindowsPath(text).anchor or ".." in path.parts or not path.parts:
        raise ValueError(f"{text!r} must be a file in the manifest's folder, or below it")
    if is_manifest(text):
        raise ValueError(f"{text!r} is a manifest, not a file of records")
    if len(text.encode()) > 1024 or any(len(part.encode()) > 255 for part in path.parts):
        raise ValueError("is longer than a file's name can be")
    return path.as_posix()


Text = Annotated[str, AfterValidator(_storable)]
Label = Annotated[str, Field(min_length=1, max_length=LONGEST_LABEL), AfterValidator(_printable)]


class ManifestFile(Declared):
    path: Annotated[str, AfterValidator(_printable), AfterValidator(_beside_manifest)]
    bytes: NonNegativeInt
    sha256: Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$"), AfterValidator(str.lower)]
    rows: NonNegativeInt
    counted_under: Label | None = None
    """A digest of the rules that the rows were counted by, if Lakeweir counted them."""
    sha256_from: Text | None = None
    """The sender's checksum file that has the same hash, if Lakeweir wrote the manifest."""


class ManifestTotal(Declared):
    column: Text
    currency: Annotated[Text, AfterValidator(str.upper)] | None = None
    sum: Annotated[Exact, Field(max_digits=80)]


class Manifest(Declared):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    manifest_version: Literal[1]
    entity: Text
    delivery: Label
    files: Annotated[tuple[ManifestFile, ...], Field(min_length=1)]
    totals: tuple[ManifestTotal, ...] = ()
    as_of: Time | None = None
    schema_version: Label | None = None
    supersedes: Label | None = None
    fingerprint: Label | None = None

    @model_validator(mode="before")
    @classmethod
    def _not_newer(cls, fields: object) -> object:
        # This is reported alone, since a later version's new keys are not the sender's mistake.
        version = fields.get("manifest_version") if isinstance(fields, dict) else None
        if isinstance(version, int) and version > 1:
            raise ValueError(
                f"manifest_version: should be 1; found {version}, which is newer than this "
                "Lakeweir reads. Upgrade Lakeweir, or have it sent as version 1"
            )
        return fields

    @field_validator("files", "totals", mode="before")
    @classmethod
    def _not_too_many(cls, given: object, field: ValidationInfo) -> object:
        limit = limits.FILES if field.field_name == "files" else limits.TOTALS
        if isinstance(given, list | tuple) and len(given) > limit.most:
            raise ValueError(f"has {limit}")
        return given

    @model_validator(mode="after")
    def _each_file_once(self) -> Self:
        ((path, times),) = Counter(file.path for file in self.files).most_common(1)
        if times > 1:
            raise ValueError(f"files: {path} is listed {times} times")
        return self

    @property
    def content(self) -> str:
        """A digest of its files' hashes, which ignores their names and order."""
        return digest(sorted(file.sha256 for file in self.files))

    def document(self) -> bytes:
        return self.model_dump_json(indent=2, exclude_defaults=True).encode() + b"\n"


def manifest_bytes(file: BinaryIO) -> bytes:
    """Read a manifest, stopping one byte past the limit on its size."""
    return file.read(limits.MANIFEST_BYTES.most + 1)


def read_manifest(landing: Store, entry: Entry) -> Manifest:
    with landing.open(entry) as file:
        return parse_manifest(manifest_bytes(file))


def parse_manifest(content: bytes) -> Manifest:
    try:
        fields = json.loads(_text(content), parse_float=_fraction, object_pairs_hook=_each_key_once)
        return Manifest.model_validate(fields)
    except ValidationError as error:
        faults = (f"{dotted(at)}: {why}" if at else why for at, why in explain(error, Manifest))
        raise NotAcceptedError(Cause.BAD_MANIFEST, "; ".join(islice(faults, 200))[:2000]) from error
    except ValueError as error:
        raise NotAcceptedError(Cause.BAD_MANIFEST, f"not JSON: {error}") from error


def claimed_names(content: bytes) -> tuple[str | None, str | None]:
    """Return the entity and delivery id of a manifest that may be invalid in other ways."""
    with suppress(ValueError, NotAcceptedError):
        if isinstance(fields := json.loads(_text(content), parse_int=str, parse_float=str), dict):
            return _label(fields.get("entity")), _label(fields.get("delivery"))
    return None, None


def landing_path(manifest_path: str, file: ManifestFile) -> str:
    return str(PurePosixPath(manifest_path).parent / file.path)


def awaited_files(landing: Store, paths: Collection[str]) -> set[str]:
    """Return the paths that some manifest in landing still names, and so must not be deleted."""
    folders = {"/".join(folder.parts) for path in paths for folder in PurePosixPath(path).parents}
    near = (entry for folder in sorted(folders) for entry in landing.list(folder, deep=False))
    return _named(landing, near).intersection(paths)


def strays(listed: Iterable[Entry], named: Collection[str]) -> list[Entry]:
    """Return the listed files that are not in `named`, leaving out manifests and hidden files."""
    files = (e for e in listed if not is_manifest(e.path) and not HIDDEN.search(e.path))
    return sorted((entry for entry in files if entry.path not in named), key=lambda e: e.path)


def unnamed_files(landing: Store, listed: Sequence[Entry] | None = None) -> list[Entry]:
    listed = list(landing.list()) if listed is None else listed
    return strays(listed, _named(landing, listed))


def _named(landing: Store, entries: Iterable[Entry]) -> set[str]:
    named: set[str] = set()
    for entry in (entry for entry in entries if is_manifest(entry.path)):
        with suppress(NotAcceptedError, ChangedError, OutsideStoreError, PermissionError):
            named.update(_named_by(landing, entry))
    return named


@lru_cache(maxsize=4096)
def _named_by(landing: Store, entry: Entry) -> tuple[str, ...]:
    # Cached by version, since in a backlog every delivery asks this of every manifest near it.
    return tuple(landing_path(entry.path, each) for each in read_manifest(landing, entry).files)


def _text(content: bytes) -> str:
    if len(content) > limits.MANIFEST_BYTES.most:
        raise NotAcceptedError(Cause.BAD_MANIFEST, f"has {limits.MANIFEST_BYTES}")
    text = content.decode(json.detect_encoding(content), "surrogatepass")
    if limit := limit_passed(text, limits.MANIFEST_VALUES):
        raise NotAcceptedError(Cause.BAD_MANIFEST, f"has {limit}")
    return text


def _fraction(text: str) -> Decimal | str:
    # 1e999999999 stays text, which is refused. As a count, it would take hours to write out.
    return text if re.search("[eE][-+]?[0-9]{3}", text) else Decimal(text)


def _each_key_once(members: list[tuple[str, object]]) -> dict[str, object]:
    for key, times in Counter(key for key, _ in members).items():
        if times > 1:
            raise NotAcceptedError(Cause.BAD_MANIFEST, f"{key}: is given twice; keep one")
    return dict(members)


def _label(value: object) -> str | None:
    try:
        return TypeAdapter(Label).validate_python(value)
    except ValidationError:
        return None
