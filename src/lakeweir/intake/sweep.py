"""A sweep takes every manifest in landing through intake."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass

from lakeweir.intake.admit import admit
from lakeweir.intake.bronze import Stamp
from lakeweir.intake.causes import Cause, NotAcceptedError, Status
from lakeweir.intake.ledger import Attempt, Ledger, OpenDelivery
from lakeweir.intake.manifest import is_manifest
from lakeweir.intake.verify import Arrival, Verified, Verifier
from lakeweir.ports import ChangedError, Clock, Entry, Store
from lakeweir.project.load import Project
from lakeweir.records import digest

_WORKERS = 2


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

    def sweep(self, progress: Callable[[int, int], None] = lambda done, total: None) -> Swept:
        ledger = Ledger(self.lake)
        listed = {entry.path: entry for entry in self.landing.list()}
        rules = digest({n: entity.model_dump() for n, entity in self.project.entities.items()})
        unchanged = set()
        for delivery in ledger.open_deliveries():
            path = delivery.attempt.manifest_path
            if path not in listed:
                ledger.close(path)  # The sender took it back.
            elif delivery.seen == _seen(rules, listed, [path, *delivery.files]):
                unchanged.add(path)
        manifests = (e for path, e in listed.items() if is_manifest(path) and path not in unchanged)
        arrivals = [Arrival(e) for e in sorted(manifests, key=lambda e: (e.modified, e.path))]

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
                    seen = _seen(rules, listed, [arrival.entry.path, *arrival.files])
                    files = tuple(arrival.files)
                    ledger.keep_open(OpenDelivery(attempt=attempt, files=files, seen=seen))

        for arrival in settled:
            ledger.close(arrival.entry.path)
        needed = {path for delivery in ledger.open_deliveries() for path in delivery.files}
        needed |= {path for a in arrivals if a.outcome is None for path in a.files}
        self._clear(settled, needed)
        named = needed | {path for arrival in arrivals for path in arrival.files}
        strays = (path for path in listed if not is_manifest(path) and path not in named)
        return Swept(tuple(attempts), tuple(sorted(p for p in strays if "/." not in f"/{p}")))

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

    def _clear(self, settled: list[Arrival], needed: set[str]) -> None:
        """Manifests go first: after a crash, a stray file is harmless and a lone manifest waits."""
        for arrival in settled:
            self.landing.delete(arrival.entry)
        for arrival in settled:
            for path, entry in arrival.files.items():
                if entry and path not in needed:
                    self.landing.delete(entry)


def _seen(rules: str, listed: Mapping[str, Entry], paths: Iterable[str]) -> str:
    return digest(rules, [listed[path].etag if path in listed else None for path in paths])
