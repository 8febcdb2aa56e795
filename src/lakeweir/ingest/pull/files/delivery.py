"""Deliver one downloaded file, unless it has been delivered already. Decide what it supersedes."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

from lakeweir.core.errors import DataError
from lakeweir.core.records import digest
from lakeweir.ingest.checksums import Checksums
from lakeweir.ingest.deliver.file_days import as_of_by_name
from lakeweir.ingest.deliver.files import DeliveryRequest, deliver
from lakeweir.ingest.ledger.records import Ledger
from lakeweir.ingest.ledger.register import retire_automatically
from lakeweir.ingest.pull.context import PullContext
from lakeweir.ingest.pull.files.history import History, Taken, delivery_id, origin_in, origin_of
from lakeweir.ingest.pull.files.outbox import Listed
from lakeweir.ingest.pull.files.replacing import (
    doubt_of_correction,
    has_only_grown,
    is_next_statement,
)
from lakeweir.ingest.readers import UnreadableError
from lakeweir.project.pulls.files import Folder, Sftp
from lakeweir.project.rules.entities import TIMES, Entity
from lakeweir.project.rules.without_manifest import MODIFIED


class NotYetError(Exception):
    """A file is left for a later pull. The message says why."""


@dataclass(frozen=True)
class Download:
    listed: Listed
    copy: Path
    sha256: str
    day: datetime | None
    """The date in its name."""


@dataclass(frozen=True)
class Deliverer:
    context: PullContext
    pull: Folder | Sftp
    history: History
    checksums: Checksums
    is_claimed: Callable[[Taken], bool]
    """Whether an already delivered file is matched to another file now in the sender's folder."""

    def day_of(self, name: str) -> datetime | None:
        if self.pull.as_of in (None, MODIFIED):
            return None
        try:
            return as_of_by_name(self.context.project, self.pull.entity, name, self.pull.as_of)
        except ValueError as error:
            raise DataError(f"{error}. Correct `as_of`, or list it under `ignore`.") from error

    def recognise(self, file: Download) -> Taken | None:
        """Find an earlier delivery of this file, even if it was renamed or sent by hand."""
        name, modified = file.listed.name, file.listed.modified
        # Last month's payroll, or a table's earlier state, may come again to the byte.
        is_undated = set(self._entity.types.values()).isdisjoint(TIMES)
        may_recur = self._entity.needs_as_of or (self._entity.kind == "lines" and is_undated)

        def is_fit(taken: Taken) -> bool:
            if self.is_claimed(taken) or origin_in(taken.delivery) in self._other_origins:
                return False
            if taken.name == name or file.day:
                return taken.name == name or taken.as_of == file.day
            return not may_recur or taken.modified in (None, modified)

        if taken := self.history.same_bytes(name, file.sha256, is_fit):
            self.history.add(taken.changed(name=name, modified=modified, is_ours=True), taken)
        return taken

    def deliver(self, file: Download) -> tuple[Taken, bool]:
        """Deliver the file, and say whether it landed. One that a person retired stays retired."""
        name = file.listed.name
        earlier = self.history.latest(name)
        earlier = None if earlier is None or self.is_claimed(earlier) else earlier
        supersedes = self._corrected(file, earlier) if earlier else None
        taken = Taken(
            delivery=self._new_id(file, supersedes),
            name=name,
            sha256=file.sha256,
            as_of=file.day or (earlier.as_of if earlier and supersedes else self._time_of(file)),
            supersedes=supersedes,
            is_ours=True,
            modified=file.listed.modified,
        )
        if lands := taken.delivery not in self.history.retired_unaccepted:
            if earlier and supersedes not in (None, earlier.delivery):
                self._withdraw(earlier, taken)
            self._land(file, taken)
        self.history.add(taken)
        return taken, lands

    def _corrected(self, file: Download, earlier: Taken) -> str | None:
        """Return the id of the delivery that this file supersedes, if any."""
        is_next_state = self._entity.needs_as_of and not file.day
        if self.pull.replaced == "next" or (is_next_state and not self.pull.replaced):
            return None
        if not earlier.is_alone:
            raise DataError(
                f"{earlier.name} has changed, and is one of the files of {earlier.delivery}. "
                "Deliver them all again, with `weir deliver` and --supersedes."
            )
        if not self.pull.replaced and self._is_next_statement(file, earlier):
            return None
        # A correction that never counted replaced nothing, so this one takes over from it.
        is_void = earlier.supersedes and not self.history.is_accepted(earlier.delivery)
        corrected = str(earlier.supersedes) if is_void else earlier.delivery
        if not (self.pull.replaced or file.day):
            self._require_no_doubt(file, corrected)
        return corrected

    def _is_next_statement(self, file: Download, earlier: Taken) -> bool:
        if self._entity.needs_as_of or not (original := self.history.original(earlier.delivery)):
            return False
        store, entry = original
        with store.open(entry) as old, file.copy.open("rb") as new:
            return is_next_statement(self._entity, file.listed.name, old, new)

    def _require_no_doubt(self, file: Download, corrected: str) -> None:
        name = file.listed.name
        if original := self.history.original(corrected):
            store, entry = original
            with store.open(entry) as old, file.copy.open("rb") as new:
                if has_only_grown(old, new):
                    return
            with store.open(entry) as old, file.copy.open("rb") as new:
                doubt = doubt_of_correction(self._entity, name, old, new)
            if doubt:
                raise DataError(
                    f"{name} has new content, and {doubt}. If it takes the old file's place, give "
                    "the pull `replaced: correction`. If both count, give it `replaced: next`. "
                    "It was not taken, so settle this before the sender writes it again."
                )

    def _withdraw(self, void: Taken, successor: Taken) -> None:
        """Retire a correction that is still in landing, since a newer one replaces it."""
        if void.delivery not in self.history.in_landing:
            return
        path, _ = self.history.in_landing[void.delivery]
        if not (unaccepted := Ledger(self.context.lake).open_delivery(path)):
            raise NotYetError("its last correction has yet to be verified, by `weir run`")
        reason = f"{successor.delivery} replaces it"
        stores = self.context.landing, self.context.lake
        retire_automatically(*stores, unaccepted, reason, self.context.clock(), self.context.leases)

    def _land(self, file: Download, taken: Taken) -> None:
        names = self.pull.entity, [file.copy], taken.delivery, taken.as_of, taken.supersedes
        request = DeliveryRequest(*names, checksums=lambda _: self.checksums)
        project, landing = self.context.project, self.context.landing
        try:
            deliver(project, landing, request, self.context.cache)
        except DataError as error:
            if not isinstance(error.__cause__, UnreadableError):
                raise
            # Intake rejects it, keeps it in view, and reads it again when the rules change.
            deliver(project, landing, replace(request, rows=0, is_senders_count=False))

    def _new_id(self, file: Download, supersedes: str | None) -> str:
        """Choose an unused delivery id. A retry after a crash chooses the same one."""
        source, name = self.context.project.source_of(self.pull.entity).name, file.listed.name
        used = {each.delivery for each in self.history.taken}
        contents = (digest(name, file.sha256, supersedes, number) for number in count())
        ids = (delivery_id(source, name, origin_of(self.pull), content) for content in contents)
        return next(each for each in ids if each not in used)

    def _time_of(self, file: Download) -> datetime | None:
        """Choose an as-of time that is unique, and later than that of earlier files of its name."""
        if self.pull.as_of != MODIFIED:
            return None
        dated = [(t.name, t.as_of) for t in self.history.taken if t.is_ours and t.as_of]
        used = {as_of for _, as_of in dated}
        earlier = (as_of for name, as_of in dated if name == file.listed.name)
        as_of = max([file.listed.modified_by(self.context.clock()), *earlier])
        while as_of in used:
            as_of += timedelta(seconds=1)
        return as_of

    @property
    def _entity(self) -> Entity:
        return self.context.project.entities[self.pull.entity]

    @property
    def _other_origins(self) -> Collection[str]:
        pulls = self.context.project.source_of(self.pull.entity).pulls
        others = (each for each in pulls if isinstance(each, Folder | Sftp))
        return set(map(origin_of, others)) - {origin_of(self.pull)}
