"""A sweep takes every manifest in landing through intake."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property

from lakeweir.intake.admit import admit, refuse_synthetic
from lakeweir.intake.bronze import Stamp
from lakeweir.intake.causes import Cause, NotAcceptedError, Status
from lakeweir.intake.decisions import Decision, set_aside
from lakeweir.intake.ledger import Attempt, Ledger, OpenDelivery
from lakeweir.intake.manifest import awaited_files, is_manifest
from lakeweir.intake.verify import Arrival, Verified, Verifier, look_at
from lakeweir.ports import ChangedError, Clock, Entry, Store
from lakeweir.project.load import Project
from lakeweir.records import digest

_WORKERS = 2
_DAMAGED_ON_THE_WAY = (Cause.SHORT_READ, Cause.SIZE_MISMATCH, Cause.HASH_MISMATCH)


@dataclass(frozen=True)
class Swept:
    attempts: tuple[Attempt, ...]
    strays: tuple[str, ...]
    """Files in landing that no manifest names."""


@dataclass(frozen=True)
class Intake:
    project: Project
    landing: Store
    lake: Store
    clock: Clock
    run_id: str
    environment: str = "local"

    def sweep(self, progress: Callable[[int, int], None] = lambda done, total: None) -> Swept:
        ledger = Ledger(self.lake)
        listed = {entry.path: entry for entry in self.landing.list()}
        arrivals = self._arrivals(ledger, listed)

        attempts, settled = [], []
        # Files are verified side by side, and admitted in the order in which they came.
        with ExitStack() as cleanup:
            for arrival in arrivals:
                cleanup.enter_context(arrival.drafts)
            pool = ThreadPoolExecutor(_WORKERS)
            cleanup.callback(pool.shutdown, cancel_futures=True)
            for done, arrival in enumerate(pool.map(self._verify, arrivals), start=1):
                progress(done, len(arrivals))
                if arrival.outcome is None:
                    continue
                attempts.append(attempt := self._settle(arrival))
                if attempt.status in (Status.ACCEPTED, Status.RESENT):
                    settled.append(arrival)
                else:
                    seen = self._seen(arrival.entry, arrival.files.values())
                    content = arrival.manifest and arrival.manifest.content
                    files = tuple(arrival.files)
                    ledger.keep_open(
                        OpenDelivery(attempt=attempt, files=files, content=content, seen=seen)
                    )

        for arrival in settled:
            ledger.close(arrival.entry.path)
        self._clear(settled)
        named = {path for arrival in arrivals for path in arrival.files}
        for delivery in ledger.open_deliveries():
            named.update(delivery.files)
            self._set_aside_if_sent_again(ledger, delivery)
        strays = (path for path in listed if not is_manifest(path) and path not in named)
        return Swept(tuple(attempts), tuple(sorted(p for p in strays if "/." not in f"/{p}")))

    def _arrivals(self, ledger: Ledger, listed: Mapping[str, Entry]) -> list[Arrival]:
        """The manifests that have no verdict, or one that may no longer hold, oldest first."""
        manifests = {path: entry for path, entry in listed.items() if is_manifest(path)}
        for delivery in ledger.open_deliveries():
            path = delivery.attempt.manifest_path
            if path not in manifests:
                ledger.close(path)  # The sender took it back.
            elif delivery.seen == self._seen(
                manifests[path], look_at(self.landing, delivery.files)
            ):
                del manifests[path]
        return [Arrival(e) for e in sorted(manifests.values(), key=lambda e: (e.modified, e.path))]

    def _seen(self, manifest: Entry, files: Iterable[Entry | None]) -> str:
        return digest(self._rules, [entry and entry.etag for entry in (manifest, *files)])

    @cached_property
    def _rules(self) -> str:
        entities = {name: entity.model_dump() for name, entity in self.project.entities.items()}
        return digest(entities, self.project.settings.timezone)

    def _verify(self, arrival: Arrival) -> Arrival:
        verifier = Verifier(self.project, self.landing, self.lake)
        try:
            verifier.verify(arrival, Stamp(self.run_id, self.clock()))
        except ChangedError:
            arrival.drafts.close()  # The sender is still at it; the next sweep looks again.
        return arrival

    def _settle(self, arrival: Arrival) -> Attempt:
        outcome = arrival.outcome
        with arrival.drafts:
            if isinstance(outcome, Verified):
                reading = outcome.reading
                attempt = self._attempt(arrival, None, f"{reading.rows} records verified")
                try:
                    refuse_synthetic(outcome.manifest, self.environment)
                    admit(self.project, self.lake, outcome, arrival.content, attempt)
                except NotAcceptedError as refusal:
                    outcome = refusal
                else:
                    return attempt
        assert outcome is not None
        attempt = self._attempt(arrival, outcome.cause, outcome.detail)
        Ledger(self.lake).record(attempt)
        return attempt

    def _attempt(self, arrival: Arrival, cause: Cause | None, detail: str) -> Attempt:
        entity, delivery = arrival.names
        return Attempt(
            entity=entity,
            delivery=delivery,
            status=cause.status if cause else Status.ACCEPTED,
            cause=cause,
            detail=detail.encode(errors="replace").decode(),
            manifest_path=arrival.entry.path,
            recorded_at=self.clock(),
            run_id=self.run_id,
        )

    def _set_aside_if_sent_again(self, ledger: Ledger, delivery: OpenDelivery) -> None:
        """A damaged transfer needs no one's attention once the very same files have come whole."""
        attempt = delivery.attempt
        if attempt.cause not in _DAMAGED_ON_THE_WAY or attempt.entity is None:
            return
        whole = ledger.find(attempt.entity, attempt.delivery)
        is_later = whole is not None and whole.attempt.recorded_at >= attempt.recorded_at
        if whole and is_later and whole.manifest.content == delivery.content:
            decision = Decision(
                action="set_aside",
                entity=attempt.entity,
                delivery=attempt.delivery,
                reason="it was sent again, whole",
                decided_by="weir",
                decided_at=self.clock(),
            )
            set_aside(self.landing, self.lake, delivery, decision)

    def _clear(self, settled: list[Arrival]) -> None:
        """Manifests go first: after a crash, a stray file is harmless and a lone manifest waits."""
        for arrival in settled:
            self.landing.delete(arrival.entry)
        awaited = awaited_files(self.landing) if settled else set()
        for arrival in settled:
            for path, entry in arrival.files.items():
                if entry and path not in awaited:
                    self.landing.delete(entry)
