"""Verifying the delivery that an event names. Events come twice, late, never, or many at once.

The ledger alone keeps a delivery from landing twice. A lease on each manifest only saves the work
of verifying it twice, and keeps the losers from recording a re-send that never happened.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial

from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.cloud.intake.events import ANY_VERSION
from lakeweir.cloud.intake.pending import note_pending
from lakeweir.cloud.intake.without_manifest import FilesWithoutManifest
from lakeweir.cloud.logs import describe, log
from lakeweir.core.causes import Cause
from lakeweir.core.errors import WeirError
from lakeweir.core.ports import Entry
from lakeweir.ingest.formats import by_ending
from lakeweir.ingest.ledger import Attempt, Ledger, finish_clearing
from lakeweir.ingest.manifest import Manifest, is_manifest, unnamed_files
from lakeweir.ingest.status import NotAcceptedError
from lakeweir.ingest.sweep import Intake
from lakeweir.ingest.sweep_result import Swept
from lakeweir.ingest.without_manifest import never_loading
from lakeweir.project.load import Project

# A sender that is still writing raises another event, or is found by the sweep.
_LOOKS = 3
_GZIP_GROWS = 8
_LOGGED = {"entity", "delivery", "sender", "status", "cause", "run_id"}


@dataclass(frozen=True)
class Handler:
    project: Project
    environment: CloudEnvironment
    run_id: str
    is_job: bool = False
    """True in the job, which verifies everything. A Function leaves large deliveries to the job."""

    def on_file(self, path: str, closed: str | None = ANY_VERSION) -> list[Attempt]:
        """Verify the deliveries that a file belongs to. `closed` is its finished upload's etag."""
        attempts: list[Attempt] = []
        for each in (*self._without_manifest.on_file(path, closed), *self._manifests_naming(path)):
            attempts += self._take(each) if isinstance(each, str) else _logged((each,))
        return attempts

    def leave_to_job(self, path: str) -> None:
        detail = "a Function failed on it, so the job verifies it"
        refusing = self._refusing(Cause.LEFT_TO_JOB, detail)
        moved = replace(self._without_manifest, mover=refusing.mover).on_file(path, ANY_VERSION)
        _logged(tuple(each for each in moved if isinstance(each, Attempt)))
        for entry in filter(None, map(self._intake.if_due, self._manifests_naming(path))):
            _logged(refusing.take(entry))

    def missed(self) -> list[str]:
        """Finish interrupted clean-ups, and return the files that no event has dealt with."""
        finish_clearing(self.environment.landing, self.environment.lake)
        for delivery in Ledger(self.environment.lake).open_deliveries():
            with self.environment.leases.hold(delivery.attempt.manifest_path) as is_held:
                if is_held:
                    self._intake.retire_if_sent_again(delivery)
        listed = list(self.environment.landing.list())
        due = [entry.path for entry in self._intake.due(listed)]
        return due + self._without_manifest.missed(listed)

    def sweep(self) -> Swept:
        attempts = [attempt for path in self.missed() for attempt in self.on_file(path, None)]
        strays = never_loading(self.project, unnamed_files(self.environment.landing))
        return Swept(tuple(attempts), strays)

    def _manifests_naming(self, path: str) -> list[str]:
        """Return `path` if it is a manifest, or else the waiting manifests that list it."""
        if is_manifest(path):
            return [path]
        waiting = Ledger(self.environment.lake).open_deliveries()
        return [delivery.attempt.manifest_path for delivery in waiting if path in delivery.files]

    def _take(self, manifest_path: str) -> list[Attempt]:
        """Verify a delivery under its lease, and look again in case files arrived meanwhile."""
        attempts: list[Attempt] = []
        for _ in range(_LOOKS):
            if not self._intake.if_due(manifest_path):
                break
            with self.environment.leases.hold(manifest_path) as is_held:
                entry = self._intake.if_due(manifest_path) if is_held else None
                attempts += self._verify(entry) if entry else ()
            if not is_held or any(each.cause == Cause.NOT_VERIFIED for each in attempts):
                break
        return attempts

    def _verify(self, entry: Entry) -> tuple[Attempt, ...]:
        try:
            return _logged(self._intake.take(entry))
        except Exception as error:
            if isinstance(error, WeirError) or not self.is_job:
                raise
            # A delivery that crashes a reader must not hold up the others.
            refusing = self._refusing(Cause.NOT_VERIFIED, describe(error))
            return _logged(refusing.take(entry))

    def _refusing(self, cause: Cause, detail: str) -> Intake:
        def screen(manifest: Manifest) -> None:
            raise NotAcceptedError(cause, detail)

        return replace(self._intake, screen=screen)

    def _screen(self, manifest: Manifest) -> None:
        if not (self.environment.settings.real_data or manifest.fingerprint):
            detail = f"{self.environment.name} has `real_data: false`, and this has no fingerprint"
            raise NotAcceptedError(Cause.FINGERPRINT_MISMATCH, detail)
        if not (self.is_job or _fits(manifest, self.environment.settings.function_megabytes)):
            detail = "it is too large for a Function, so the job verifies it"
            raise NotAcceptedError(Cause.LEFT_TO_JOB, detail)

    @property
    def _without_manifest(self) -> FilesWithoutManifest:
        return FilesWithoutManifest(self._intake.mover, self.environment.leases)

    @cached_property
    def _intake(self) -> Intake:
        env = self.environment
        given = self.project, env.landing, env.lake, env.clock, self.run_id, env.name
        announce = partial(note_pending, env.lake)
        return Intake(*given, self._screen, announce, defers_to_job=not self.is_job)


def _fits(manifest: Manifest, megabytes: int) -> bool:
    total = 0
    for file in manifest.files:
        name = file.path.lower()
        size = file.bytes * (_GZIP_GROWS if name.endswith(".gz") else 1)
        named = by_ending(name.removesuffix(".gz"))
        if named and size > (named.most_in_a_function or size):
            return False
        total += size
    return total <= megabytes * 2**20


def _logged(attempts: tuple[Attempt, ...]) -> tuple[Attempt, ...]:
    for attempt in attempts:
        log("delivery", **attempt.model_dump(include=_LOGGED))
    return attempts
