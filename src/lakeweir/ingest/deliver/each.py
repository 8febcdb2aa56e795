"""Deliver each file separately, for `weir deliver --each`. One failure does not stop the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Literal

from lakeweir.core.errors import DataError, UsageError
from lakeweir.core.ports import Store
from lakeweir.core.records import Value
from lakeweir.ingest.checksums import Checksums
from lakeweir.ingest.deliver.file_days import as_of_by_name
from lakeweir.ingest.deliver.files import DeliveryRequest, NotDeliveredError, Prepared, data_files
from lakeweir.ingest.ledger.records import Ledger
from lakeweir.ingest.parse_cache import ParseCache
from lakeweir.ingest.senders import under_sender
from lakeweir.project.load import Project


class Sent(Value):
    file: Path
    status: Literal["delivered", "in landing", "accepted", "failed"]
    delivery: str | None = None
    as_of: datetime | None = None
    rows: int | None = None
    """The row count, set only if the file was delivered just now."""
    sha256_from: str | None = None
    error: str | None = None


@dataclass
class EachFile:
    project: Project
    landing: Store
    lake: Store
    parse_cache: ParseCache | None
    entity: str
    as_of: datetime | str | None
    """One time for all the files, or `name` or a pattern to take it from each file's name."""
    sender: str | None = None
    _seen: set[str] = field(default_factory=set, init=False)

    def __post_init__(self) -> None:
        self._checksums = cache(Checksums.in_folder)

    def deliver(self, files: Sequence[Path]) -> Iterator[Sent]:
        files = data_files(files)
        is_snapshot = self.project.entity(self.entity).needs_as_of
        if is_snapshot and isinstance(self.as_of, datetime) and files[1:]:
            raise UsageError(
                f"Each delivery of {self.entity} needs a time of its own. Leave --as-of out to "
                "take it from each file's name, or leave --each out if they are parts of one table."
            )
        for file in files:
            try:
                yield self._deliver(file)
            except (DataError, UsageError) as error:
                why = error.why if isinstance(error, NotDeliveredError) else str(error)
                yield Sent(file=file, status="failed", error=why)

    def _deliver(self, file: Path) -> Sent:
        prepared = self._prepare(file)
        manifest = prepared.manifest
        delivery = under_sender(self.sender, manifest.delivery)
        known = {"file": file, "delivery": delivery, "as_of": manifest.as_of}
        known["sha256_from"] = manifest.files[0].sha256_from
        # In this order, since intake may move it from the one to the other meanwhile.
        if manifest.delivery in self._seen or self.landing.stat(prepared.manifest_path):
            self._seen.add(manifest.delivery)
            return Sent(status="in landing", **known)
        if Ledger(self.lake).find(self.entity, delivery):
            return Sent(status="accepted", **known)
        rows = prepared.deliver(self.landing, self.parse_cache).files[0].rows
        self._seen.add(manifest.delivery)
        return Sent(status="delivered", rows=rows, **known)

    def _prepare(self, file: Path) -> Prepared:
        # A file that cannot be opened fails alone, while a full disk stops them all.
        if not file.is_file():
            raise UsageError(f"{file} is not a file.")
        as_of = self._time_of(file)
        request = DeliveryRequest(
            self.entity, [file], as_of=as_of, checksums=self._checksums, sender=self.sender
        )
        try:
            return Prepared.of(self.project, request)
        except OSError as error:
            raise DataError(f"{error.filename} cannot be read ({error.strerror}).") from error

    def _time_of(self, file: Path) -> datetime | None:
        if isinstance(self.as_of, datetime):
            return self.as_of
        try:
            return as_of_by_name(self.project, self.entity, file.name, self.as_of)
        except ValueError as error:
            advice = "Give the date's pattern, as in --as-of %d.%m.%Y, or deliver the file alone."
            raise UsageError(f"{error}. {advice}") from error
