"""Run a source's pulls. An incremental pull moves its cursor only after its rows are delivered."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from lakeweir.core.errors import ServiceError, WeirError
from lakeweir.core.records import digest, read_record, replace_record
from lakeweir.ingest.deliver.files import DeliveryRequest, deliver
from lakeweir.ingest.ledger.records import Ledger
from lakeweir.ingest.pull.context import PullContext
from lakeweir.ingest.pull.download import pull_download
from lakeweir.ingest.pull.files.outbox import LocalOutbox, Outbox
from lakeweir.ingest.pull.files.poll import Poll
from lakeweir.ingest.pull.result import Outcome, Pulled
from lakeweir.ingest.pull.secrets import Secrets
from lakeweir.ingest.pull.window import Cursor, Extract, Sent, Window, cursor_in_use
from lakeweir.project.load import Source
from lakeweir.project.pulls.files import Folder, Sftp
from lakeweir.project.pulls.kinds import Download, Postgres, Pull
from lakeweir.project.pulls.rest import Rest


class BusyError(ServiceError):
    """Raised when another process is already pulling this source."""


class Puller(PullContext):
    def pull(self, source: Source, *, full: bool = False) -> Iterator[Outcome]:
        """Yield the outcome of each of the source's pulls. One that fails holds up no other."""
        with self.leases.hold(f"pull-{source.name}") as is_held:
            if not is_held:
                raise BusyError(f"{source.name} is being pulled already. Let that pull end.")
            for pull in source.pulls:
                for outcome in self._outcomes(source, pull, full=full):
                    if isinstance(outcome, WeirError):
                        outcome.args = (f"{pull.entity}: {outcome}",)
                    yield outcome

    def _outcomes(self, source: Source, pull: Pull, *, full: bool) -> Iterator[Outcome]:
        try:
            match pull:
                case Download():
                    yield pull_download(self, source, pull)
                case Folder() | Sftp():
                    secrets = Secrets(self.vault)
                    with secrets.kept_out_of_errors(), self._outbox(pull, secrets) as outbox:
                        yield from Poll(self, pull, outbox).run(full=full)
                case _:
                    yield self._pull_window(source, pull, full=full)
        except WeirError as error:
            yield error

    def _outbox(self, pull: Folder | Sftp, secrets: Secrets) -> AbstractContextManager[Outbox]:
        if isinstance(pull, Folder):
            return nullcontext(LocalOutbox.of(pull, self.project.layout))
        from lakeweir.ingest.pull.files.sftp import sftp_outbox

        return sftp_outbox(pull, secrets)

    def _pull_window(self, source: Source, pull: Rest | Postgres, *, full: bool) -> Pulled:
        path, began = cursor_in_use(self.lake, pull, self.names_of(pull.entity)), self.clock()
        self.clear_unfinished(pull.entity, source.name)
        cursor = self._cursor(pull, path)
        zone = self.project.timezone_of(pull.entity)
        with tempfile.TemporaryDirectory(prefix="weir-") as folder:
            window = Window(
                entity=self.project.entities[pull.entity],
                since=None if full else cursor.since(pull.incremental),
                folder=Path(folder),
                secrets=Secrets(self.vault),
                behind=cursor.behind,
                next_since=lambda at: cursor.moved_to(at, began, zone).since(pull.incremental),
            )
            extract = self._read(pull, window)
            sent = self._name(source, path, extract.file, began, cursor.last, anew=full)
            cursor = cursor.changed(last=sent)
            replace_record(self.lake, path, cursor)
            pulled = self._deliver(source, pull.entity, extract, sent)
        if pull.incremental:
            cursor = cursor.stepping(sent.delivery).changed(behind=extract.behind)
        replace_record(self.lake, path, cursor.moved_to(extract.newest, began, zone))
        return pulled

    def _cursor(self, pull: Rest | Postgres, path: str) -> Cursor:
        cursor = read_record(self.lake, path, Cursor) or Cursor()
        names, ledger = self.names_of(pull.entity), Ledger(self.lake)
        return cursor.confirmed(
            lambda delivery: any(ledger.find(name, delivery) for name in names),
            lambda delivery: any(self.manifests_in_landing(n, delivery) for n in names),
        )

    def _read(self, pull: Rest | Postgres, window: Window) -> Extract:
        with window.secrets.kept_out_of_errors():
            if isinstance(pull, Rest):
                from lakeweir.ingest.pull.rest.read import read_rest

                return read_rest(pull, window, self.clock, self.pause)
            from lakeweir.ingest.pull.postgres.read import read_postgres

            return read_postgres(pull, window)

    def _name(
        self, source: Source, path: str, rows: Path, as_of: datetime, last: Sent | None, anew: bool
    ) -> Sent:
        """Choose the delivery's id, reusing the last one if today's rows have not changed."""
        day = as_of.astimezone(ZoneInfo(self.project.settings.timezone)).date()
        with rows.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").digest()
        content = digest(path, day, sha256)
        if last and last.content == content and not anew:
            return last
        if last:  # Whatever the clocks say, what was pulled later is the newer.
            as_of = max(as_of, last.as_of + timedelta(seconds=1))
        delivery = f"{source.name}-{as_of:%Y%m%dT%H%M%S}-{content[:8]}"
        return Sent(delivery=delivery, content=content, as_of=as_of)

    def _deliver(self, source: Source, entity: str, extract: Extract, sent: Sent) -> Pulled:
        # In this order, since intake may move it from the one to the other meanwhile.
        if self.manifests_in_landing(entity, sent.delivery):
            return Pulled(source.name, entity, sent.delivery, "in landing")
        if Ledger(self.lake).find(entity, sent.delivery):
            return Pulled(source.name, entity, sent.delivery, "accepted")
        claims = extract.rows, extract.totals, extract.is_senders_count
        request = DeliveryRequest(entity, [extract.file], sent.delivery, sent.as_of, None, *claims)
        deliver(self.project, self.landing, request)
        return Pulled(source.name, entity, sent.delivery, "delivered")
