"""Poll a sender's folder once, and fetch each file that is new, whole and no longer changing."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from lakeweir.core.errors import DataError, ServiceError, UsageError, WeirError
from lakeweir.core.ports import ChangedError
from lakeweir.core.records import read_record, replace_record
from lakeweir.ingest.pull.context import PullContext
from lakeweir.ingest.pull.files.delivery import Deliverer, Download, NotYetError
from lakeweir.ingest.pull.files.history import FileCursor, History, Taken, cursor_path
from lakeweir.ingest.pull.files.outbox import Listed, NotReadError, Outbox
from lakeweir.ingest.pull.files.watch import OutboxChecksums, Survey, survey
from lakeweir.ingest.pull.result import Outcome, Passed, PulledFile
from lakeweir.ingest.status import NotAcceptedError
from lakeweir.project.pulls.files import Folder, Sftp

_SAVE_EVERY = 100
_LONGEST_NAME = 255
_CHANGING = "it is still changing"


@dataclass
class Poll:
    context: PullContext
    pull: Folder | Sftp
    outbox: Outbox
    _cursor: FileCursor = field(init=False)
    _history: History = field(init=False)
    _survey: Survey = field(init=False)

    def run(self, *, full: bool) -> Iterator[Outcome]:
        """Deliver the new files. `full` reads every file again, but delivers none twice."""
        stored = read_record(self.context.lake, cursor_path(self.pull), FileCursor)
        self._cursor = stored or FileCursor()
        before = {} if full else self._cursor.files
        self._survey = survey(self.context, self.pull, self.outbox, before)
        self._recall()
        listed = self._survey.listed
        names = sorted(self._survey.wanted, key=lambda name: (listed[name].modified, name))
        has_news = False
        try:
            for done, name in enumerate(filter(self._is_due, names), start=1):
                if outcome := self._outcome(name):
                    has_news = True
                    yield outcome
                if done % _SAVE_EVERY == 0:  # A pull that is killed need not read these again.
                    self._save(self._cursor.checksums)
        except BaseException:
            self._save(self._cursor.checksums)
            raise
        self._save(self._checksums.versions)
        if not has_news:
            why = f"nothing new among {len(names):,} files" if names else "no file matches `files`"
            yield Passed(self._source, self.pull.entity, "unchanged", why)

    def _recall(self) -> None:
        self.context.clear_unfinished(self.pull.entity, self._source)
        self._history = History(self.context, self.pull)
        self._history.recall(self._cursor.taken)
        come = {None, *(each.delivery for each in self._history.taken)}
        for name, seen in self._survey.wanted.items():
            if seen.delivery not in come:
                self._note(name, delivery=None)

    def _is_due(self, name: str) -> bool:
        seen = self._survey.wanted[name]
        return not seen.delivery or seen.is_doubted or self._checksums.cover(name, only_new=True)

    def _outcome(self, name: str) -> Outcome | None:
        try:
            return self._take(name)
        except NotYetError as why:
            return Passed(self._source, self.pull.entity, "waiting", f"{name} waits: {why}", name)
        except (DataError, UsageError, ChangedError) as error:
            return error
        except (WeirError, OSError):
            raise  # A lost connection or a full disk is no fault of this file.
        except Exception as error:
            failure = ServiceError(f"{name} was not taken: unexpected {type(error).__name__}.")
            return failure.with_traceback(error.__traceback__)

    def _take(self, name: str) -> PulledFile | None:
        listed, seen = self._survey.listed[name], self._survey.wanted[name]
        if listed.is_link:
            raise DataError(f"{name} is a link, which is not followed. List it under `ignore`.")
        if len(name.encode()) > _LONGEST_NAME:
            raise DataError(f"{name} is too long a name. Have it renamed.")
        if name not in self._survey.settled:
            raise NotYetError(_CHANGING)
        if seen.sha256:
            self._verify(name, seen.sha256)
        if seen.delivery:
            return None
        day = self._deliverer.day_of(name)
        if self.pull.wait_for_checksum and not self._checksums.cover(name):
            raise NotYetError("its checksum file has not come")
        with tempfile.TemporaryDirectory(prefix="weir-") as folder:
            copy = Path(folder, name)
            file = Download(listed, copy, self._download(listed, copy), day)
            self._note(name, sha256=file.sha256)
            self._verify(name, file.sha256)
            known = self._deliverer.recognise(file)
            taken, is_new = (known, False) if known else self._deliverer.deliver(file)
        self._note(name, delivery=taken.delivery)
        sent = self._source, self.pull.entity, taken.delivery
        return PulledFile(*sent, "delivered", name, taken.supersedes) if is_new else None

    def _download(self, listed: Listed, copy: Path) -> str:
        sha256 = hashlib.sha256()
        try:
            with copy.open("wb") as file, closing(self.outbox.read(listed)) as blocks:
                for block in blocks:
                    sha256.update(block)
                    file.write(block)
        except NotReadError:
            if self.outbox.look(listed) == listed:
                raise
        if self.outbox.look(listed) != listed:
            raise NotYetError(_CHANGING)
        if (size := copy.stat().st_size) != listed.size:
            raise NotReadError(listed, f"it ends after {size:,} of {listed.size:,} bytes")
        return sha256.hexdigest()

    def _verify(self, name: str, sha256: str) -> None:
        """Check a file against its checksum, even if it was taken before the checksum came."""
        self._note(name, is_doubted=True)
        try:
            self._checksums.all.verify(name, sha256)
        except NotAcceptedError as refusal:
            delivery = self._survey.wanted[name].delivery
            fate = f"It was taken already, as {delivery}" if delivery else "It was not taken"
            raise DataError(f"{refusal.detail}. {fate}. Have both sent again.") from refusal
        self._note(name, is_doubted=False)

    def _save(self, checksums: dict[str, str]) -> None:
        files, taken = self._survey.wanted, tuple(self._history.taken)
        cursor = FileCursor(files=files, checksums=checksums, taken=taken)
        if cursor != self._cursor:
            replace_record(self.context.lake, cursor_path(self.pull), cursor)

    def _note(self, name: str, **changes: object) -> None:
        self._survey.wanted[name] = self._survey.wanted[name].changed(**changes)

    def _is_claimed(self, taken: Taken) -> bool:
        files = self._survey.wanted.values()
        return any(s.sha256 == taken.sha256 and s.delivery == taken.delivery for s in files)

    @cached_property
    def _checksums(self) -> OutboxChecksums:
        return OutboxChecksums(self.outbox, self._survey.listed, self._cursor.checksums)

    @cached_property
    def _deliverer(self) -> Deliverer:
        checksums = self._checksums.all
        return Deliverer(self.context, self.pull, self._history, checksums, self._is_claimed)

    @property
    def _source(self) -> str:
        return self.context.project.source_of(self.pull.entity).name
