"""Sweep landing: verify each manifest that is due, and record the verdict in the ledger."""

import time
import traceback
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property

from lakeweir.core.causes import Cause
from lakeweir.core.errors import WeirError
from lakeweir.core.ports import ChangedError, Clock, Entry, Store
from lakeweir.core.records import digest
from lakeweir.ingest.ledger.clearing import clear, finish_clearing, look_at, versions
from lakeweir.ingest.ledger.held import HeldError
from lakeweir.ingest.ledger.records import Accepted, Attempt, Ledger, OpenDelivery
from lakeweir.ingest.ledger.register import retire_automatically
from lakeweir.ingest.ledger.renaming import carry_over
from lakeweir.ingest.manifest import Manifest, is_manifest, strays
from lakeweir.ingest.parse_cache import ParseCache
from lakeweir.ingest.senders import Senders
from lakeweir.ingest.status import NotAcceptedError, Status
from lakeweir.ingest.sweep_result import Swept
from lakeweir.ingest.verify.admit import admit, refuse_synthetic
from lakeweir.ingest.verify.bronze import Stamp
from lakeweir.ingest.verify.delivery import Arrival, Verified, Verifier
from lakeweir.ingest.without_manifest.mover import Mover
from lakeweir.ingest.without_manifest.selection import never_loading
from lakeweir.project.layout import LOCAL
from lakeweir.project.load import Project

_WORKERS = 3  # One more than a small machine has cores, since each often waits for storage.
_SECONDS_WORTH = 100 * 2**20
_DAMAGED_ON_THE_WAY = (Cause.SHORT_READ, Cause.SIZE_MISMATCH, Cause.HASH_MISMATCH)
_UNREAD = (Cause.LEFT_TO_JOB, Cause.NOT_VERIFIED)

Progress = Callable[[int, int], None]
Meanwhile = Callable[[], None]


def _nothing(*_: object) -> None:
    pass


def _not_verified(error: Exception) -> NotAcceptedError:
    # The error's own message is left out, since it may quote a value.
    frame = traceback.extract_tb(error.__traceback__)[-1]
    detail = f"{type(error).__name__} in {frame.name}, {frame.filename} line {frame.lineno}"
    return NotAcceptedError(Cause.NOT_VERIFIED, detail)


@dataclass(frozen=True)
class Intake:
    project: Project
    landing: Store
    lake: Store
    clock: Clock
    run_id: str
    environment: str = LOCAL
    screen: Callable[[Manifest], None] = _nothing
    """Called before a delivery is read, and may refuse it."""
    announce: Callable[[Accepted], None] = _nothing
    """Called with each delivery just before the ledger accepts it."""
    defers_to_job: bool = False
    pause: Callable[[float], None] = time.sleep

    def sweep(self, progress: Progress = _nothing, meanwhile: Meanwhile = _nothing) -> Swept:
        """Verify each new or changed delivery. `meanwhile` runs while a large sweep is busy."""
        finish_clearing(self.landing, self.lake)
        with self._cache.used_up() if self._cache else nullcontext():
            listed = list(self.landing.list())
            moved = list(self.mover.move_all(listed, self.pause))
            listed = list(self.landing.list()) if moved else listed
            arrivals = [Arrival(entry) for entry in self.due(listed)]
            is_long = arrivals and sum(entry.size for entry in listed) > _SECONDS_WORTH
            attempts = self._take(arrivals, progress, meanwhile if is_long else _nothing)
        attempts = (*(each for each in moved if isinstance(each, Attempt)), *attempts)
        named = {path for arrival in arrivals for path in arrival.files}
        for delivery in Ledger(self.lake).open_deliveries():
            named.update(delivery.files)
            self.retire_if_sent_again(delivery)
        return Swept(attempts, never_loading(self.project, strays(listed, named)))

    @property
    def mover(self) -> Mover:
        given = self.project, self.landing, self.lake, self.clock, self.run_id
        return Mover(*given, self.screen, self.defers_to_job, self._senders)

    def due(self, listed: Iterable[Entry]) -> list[Entry]:
        """Return the manifests that have no verdict, or an outdated one, oldest first."""
        ledger = Ledger(self.lake)
        manifests = {entry.path: entry for entry in listed if is_manifest(entry.path)}
        for delivery in ledger.open_deliveries():
            path = delivery.attempt.manifest_path
            if path not in manifests:
                if look_at(self.landing, [path]) == [None]:  # It may have come since the listing.
                    ledger.close(path)  # The sender took it back.
            elif self._verdict_stands(delivery):
                del manifests[path]
        return sorted(manifests.values(), key=lambda entry: (entry.modified, entry.path))

    def if_due(self, manifest_path: str) -> Entry | None:
        """Return this manifest if it has no verdict, or an outdated one."""
        entry = self.landing.stat(manifest_path)
        delivery = entry and Ledger(self.lake).open_delivery(manifest_path)
        return None if delivery and self._verdict_stands(delivery) else entry

    def take(self, manifest: Entry) -> tuple[Attempt, ...]:
        return self._take([Arrival(manifest)], _nothing, _nothing)

    def _take(
        self, arrivals: Sequence[Arrival], progress: Progress, meanwhile: Meanwhile
    ) -> tuple[Attempt, ...]:
        ledger, attempts, settled = Ledger(self.lake), [], []
        if arrivals and self.project.renames:  # A Function may see a rename before any run does.
            carry_over(self.project, self.lake)
        # Files are verified side by side, and admitted in the order in which they came.
        with ExitStack() as cleanup:
            for arrival in arrivals:
                cleanup.enter_context(arrival.drafts)
            pool = ThreadPoolExecutor(_WORKERS)
            cleanup.callback(pool.shutdown, cancel_futures=True)
            verified = pool.map(self._verify, arrivals)
            meanwhile()
            for done, arrival in enumerate(verified, start=1):
                progress(done, len(arrivals))
                if arrival.outcome is None:
                    continue
                attempts.append(attempt := self._settle(arrival))
                if attempt.status in (Status.ACCEPTED, Status.RESENT):
                    settled.append(arrival)
                else:
                    ledger.keep_open(self._still_open(arrival, attempt))
        for arrival in settled:
            ledger.close(arrival.entry.path)
        files = (entry for arrival in settled for entry in arrival.files.values() if entry)
        clear(self.landing, self.lake, (each.entry for each in settled), files, self.clock())
        return tuple(attempts)

    def _still_open(self, arrival: Arrival, attempt: Attempt) -> OpenDelivery:
        before = Ledger(self.lake).open_delivery(arrival.entry.path)
        left_under = before.left_under if before else None
        (is_in_reach,) = look_at(self.landing, [arrival.entry.path])
        return OpenDelivery(
            attempt=attempt,
            files=tuple(arrival.files),
            content=arrival.manifest and arrival.manifest.content,
            versions=versions([arrival.entry if is_in_reach else None, *arrival.files.values()]),
            rules=None if attempt.cause in _UNREAD else self._rules,
            left_under=self._rules if attempt.cause == Cause.LEFT_TO_JOB else left_under,
        )

    def _verdict_stands(self, delivery: OpenDelivery) -> bool:
        is_left = self.defers_to_job and delivery.left_under == self._rules
        has_same_rules = is_left or delivery.rules == self._rules
        paths = (delivery.attempt.manifest_path, *delivery.files)
        return has_same_rules and delivery.versions == versions(look_at(self.landing, paths))

    @property
    def _cache(self) -> ParseCache | None:
        return ParseCache.of(self.project, self.environment)

    @property
    def _senders(self) -> Senders:
        return Senders(self.project.settings.senders_of(self.environment))

    @cached_property
    def _rules(self) -> str:
        entities = {name: entity.model_dump() for name, entity in self.project.entities.items()}
        senders = [(name, each.model_dump()) for name, each in self._senders.declared.items()]
        return digest(entities, self.project.settings.timezone, *senders)

    def _verify(self, arrival: Arrival) -> Arrival:
        given = self.project, self.landing, self.lake, self.screen, self._cache
        verifier = Verifier(*given, self._senders)
        try:
            verifier.verify(arrival, Stamp(self.run_id, self.clock()))
        except ChangedError:
            arrival.drafts.close()  # The sender is still writing. The next sweep looks again.
        except (OSError, WeirError):
            raise  # A full disk is not the delivery's fault.
        except Exception as error:
            if self.environment != LOCAL:
                raise  # A Function's message is retried, and the job handles this itself.
            arrival.drafts.close()
            arrival.outcome = _not_verified(error)
        return arrival

    def _settle(self, arrival: Arrival) -> Attempt:
        outcome = arrival.outcome
        with arrival.drafts:
            if isinstance(outcome, Verified):
                reading = outcome.reading
                attempt = self._attempt(arrival, None, f"{reading.rows} records verified")
                try:
                    refuse_synthetic(outcome.manifest, self.environment)
                    admit(self.project, self.lake, outcome, attempt, self.announce)
                except NotAcceptedError as refusal:
                    outcome = refusal
                else:
                    return attempt
        assert outcome is not None
        attempt = self._attempt(arrival, outcome.cause, outcome.detail)
        if isinstance(outcome, HeldError):
            attempt = attempt.changed(holds=outcome.holds, stake=outcome.stake)
        Ledger(self.lake).record(attempt)
        return attempt

    def _attempt(self, arrival: Arrival, cause: Cause | None, detail: str) -> Attempt:
        entity, delivery = arrival.names
        return Attempt(
            entity=entity,
            delivery=delivery,
            status=Status.of(cause) if cause else Status.ACCEPTED,
            cause=cause,
            detail=detail.encode(errors="replace").decode(),
            sender=arrival.sender,
            manifest_path=arrival.entry.path,
            recorded_at=self.clock(),
            run_id=self.run_id,
        )

    def retire_if_sent_again(self, delivery: OpenDelivery) -> None:
        """Retire a delivery that was damaged in transfer, once the same files have come whole."""
        attempt = delivery.attempt
        if attempt.cause not in _DAMAGED_ON_THE_WAY or attempt.entity is None:
            return
        whole = Ledger(self.lake).find(attempt.entity, attempt.delivery)
        is_later = whole is not None and whole.attempt.recorded_at >= attempt.recorded_at
        if whole and is_later and whole.manifest.content == delivery.content:
            with suppress(ChangedError):
                reason = "it was sent again, whole"
                retire_automatically(self.landing, self.lake, delivery, reason, self.clock())
