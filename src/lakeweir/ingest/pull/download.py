"""Download one file from a URL, and deliver it only if it has the size and hash in the rules."""

import hashlib
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

import requests

from lakeweir.core.errors import DataError, ServiceError, UsageError, suggest
from lakeweir.core.records import digest
from lakeweir.ingest.deliver.files import DeliveryRequest, deliver
from lakeweir.ingest.ledger.records import Ledger
from lakeweir.ingest.manifest import landing_path, read_manifest
from lakeweir.ingest.pull.context import PullContext
from lakeweir.ingest.pull.result import Pulled
from lakeweir.ingest.pull.transient import TIMEOUT_SECONDS, TransientError, is_transient, retrying
from lakeweir.ingest.status import NotAcceptedError, Status
from lakeweir.project.load import Source
from lakeweir.project.parsing import in_utc
from lakeweir.project.pulls.kinds import Download

_TRIES = 4


def pull_download(context: PullContext, source: Source, download: Download) -> Pulled:
    project, entity = context.project, download.entity
    as_of = download.as_of and in_utc(download.as_of, project.timezone_of(entity))
    delivery = f"{source.name}-{digest(download.sha256, download.member, as_of)[:12]}"
    ledger = Ledger(context.lake)
    if ledger.find(entity, delivery):
        return Pulled(source.name, entity, delivery, "accepted")
    if _is_in_landing(context, delivery, download) and not _was_rejected(ledger, entity, delivery):
        return Pulled(source.name, entity, delivery, "in landing")

    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, _file_name(unquote(urlsplit(download.url).path)))
        _fetch_with_retries(download, file, context.pause)
        if download.member:
            file = _extract(file, download.member)
        elif file.suffix.lower() == ".zip":
            raise UsageError(f"{file.name} is a zip file. Name the file to take, with `member`.")
        request = DeliveryRequest(entity, [file], delivery, as_of, rows=download.rows)
        deliver(project, context.landing, request, context.cache)
    return Pulled(source.name, entity, delivery, "delivered")


def _is_in_landing(context: PullContext, delivery: str, download: Download) -> bool:
    """Whether the download is already in landing, complete and with the declared row count."""
    for entry in context.manifests_in_landing(download.entity, delivery):
        with suppress(NotAcceptedError):
            claim = read_manifest(context.landing, entry).files[0]
            landed = context.landing.stat(landing_path(entry.path, claim))
            is_whole = landed is not None and landed.size == claim.bytes
            return is_whole and download.rows in (None, claim.rows)
    return False


def _was_rejected(ledger: Ledger, entity: str, delivery: str) -> bool:
    return any(
        (attempt.entity, attempt.delivery, attempt.status) == (entity, delivery, Status.REJECTED)
        for attempt in (each.attempt for each in ledger.open_deliveries())
    )


def _fetch_with_retries(download: Download, file: Path, pause: Callable[[float], None]) -> None:
    def fetch() -> None:
        try:
            _fetch(download, file)
        except requests.RequestException as error:
            raise TransientError(type(error).__name__) from error

    try:
        retrying(_TRIES, pause)(fetch)
    except TransientError as error:
        raise ServiceError(
            f"{_shown(download.url)} could not be fetched in {_TRIES} tries ({error}). "
            "Nothing was delivered; try again later."
        ) from error


def _fetch(download: Download, file: Path) -> None:
    sha256, size = hashlib.sha256(), 0
    headers = {"Accept-Encoding": "identity"}
    with requests.get(download.url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as reply:
        if is_transient(reply.status_code):
            raise TransientError(f"HTTP {reply.status_code}")
        if not reply.ok:
            raise ServiceError(
                f"{_shown(download.url)} answered HTTP {reply.status_code}. Check the url."
            )
        # The pin is of the bytes as served, and a .gz is often labelled as gzip-encoded.
        reply.raw.headers.discard("Content-Encoding")
        announced = "Content-Length" in reply.headers or "Transfer-Encoding" in reply.headers
        with file.open("wb") as copy:
            for block in reply.iter_content(2**20):
                sha256.update(block)
                size += copy.write(block)
                if size > download.bytes:
                    raise _changed(download, f"more than {download.bytes} bytes")
    if size < download.bytes and not announced:
        raise TransientError(f"it ended after {size} of {download.bytes} bytes")
    if (size, sha256.hexdigest()) != (download.bytes, download.sha256):
        raise _changed(download, f"{size} bytes with SHA-256 {sha256.hexdigest()}")


def _changed(download: Download, found: str) -> DataError:
    return DataError(
        f"{_shown(download.url)} has changed: the rules pin {download.bytes} bytes with SHA-256 "
        f"{download.sha256}, and it has {found}. Nothing was delivered. Find out why it "
        "changed before you update the pin."
    )


def _extract(archive: Path, member: str) -> Path:
    file = archive.with_name(f"{archive.name}.member") / _file_name(member)
    file.parent.mkdir()
    try:
        with zipfile.ZipFile(archive) as zipped:
            members = [info.filename for info in zipped.infolist() if not info.is_dir()]
            if member not in members:
                hint = suggest(member, members)
                raise UsageError(f"{archive.name} has no member {member!r}; {hint}")
            with zipped.open(member) as source, file.open("wb") as copy:
                shutil.copyfileobj(source, copy)
    # RuntimeError is for a password, and for a compression method that Python lacks.
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise UsageError(f"{member} cannot be taken out of {archive.name}: {error}.") from error
    return file


def _file_name(path: str) -> str:
    return PurePosixPath(path).name.strip(".") or "download"


def _shown(url: str) -> str:
    """Return a URL without its credentials and query string, so that it is safe to print."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
