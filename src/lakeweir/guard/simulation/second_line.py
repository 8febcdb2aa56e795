"""A simulation of the second line, the Logic App of infra/stacks/foundation."""

from contextlib import suppress

from lakeweir.core.errors import ServiceError
from lakeweir.guard.enforcement.heartbeat import HEARTBEAT, LOOKS_EVERY, Heartbeat
from lakeweir.guard.enforcement.second_line import Firing
from lakeweir.guard.enforcement.state import Deleted, Original
from lakeweir.guard.generation import Generation
from lakeweir.guard.ports import Compute, Kind
from lakeweir.guard.simulation.cloud import Cloud
from lakeweir.guard.simulation.timeline import NEVER, Timeline
from lakeweir.guard.storage import Memory

_EVERY = int(LOOKS_EVERY.total_seconds())


class LogicApp:
    """A simulated `SecondLine`. It fires on a missing heartbeat, and ignores Azure's budget."""

    def __init__(self, timeline: Timeline, cloud: Cloud, memory: Memory) -> None:
        self._timeline, self._cloud, self._memory = timeline, cloud, memory
        self._firing: Firing | None = None
        self._stopped: set[str] = set()

    def next_look(self) -> int:
        """Return when the Logic App next runs. Only runs during an outage are simulated."""
        timeline = self._timeline
        if not (timeline.down & {"guard", "workspace_api"}):
            return NEVER
        return (timeline.seconds // _EVERY + 1) * _EVERY

    def look(self) -> None:
        beat = self._memory.read(HEARTBEAT, Heartbeat)
        if beat and self._timeline.now() > beat.silent_at:
            with suppress(ServiceError):
                self._cloud.require_full_view()
                self._fire(beat)

    def firing(self, generation: Generation) -> Firing | None:
        return self._firing

    def forget(self) -> None:
        self._firing, self._stopped = None, set()

    def _fire(self, beat: Heartbeat) -> None:
        now, cloud = self._timeline.now(), self._cloud
        self._firing = self._firing or Firing(at=now, cause="heartbeat")
        is_safe = now < beat.safe_until
        spared = beat.spared if is_safe else ()
        self._stopped.update(beat.stopped)
        for job in cloud.survey(Kind.JOB):
            is_ours = job.id == str(cloud.generation.job_id)
            if is_ours or (not is_safe and cloud.all[job.id].is_on):
                self._change(job, {"max_concurrent_runs": 0})
                cloud.stop(job)
        for kind in (Kind.WAREHOUSE, Kind.APP, Kind.SERVING):
            for each in (each for each in cloud.survey(kind) if each.state == "running"):
                self._stop(each, is_spared=each.key in spared)

    def _stop(self, compute: Compute, *, is_spared: bool) -> None:
        if compute.kind == Kind.WAREHOUSE and (is_spared or compute.key not in self._stopped):
            self._stopped.add(compute.key)
            self._cloud.stop(compute)
        elif compute.kind == Kind.APP and not is_spared:
            self._change(compute, {"started": False})
        elif self._firing and not is_spared:
            deleted = Deleted.of(compute, definition=self._cloud.definition(compute))
            self._firing = self._firing.changed(deleted=(*self._firing.deleted, deleted))
            self._cloud.delete(compute)

    def _change(self, compute: Compute, controls: dict[str, object]) -> None:
        firing, before = self._firing, self._cloud.controls(compute)
        if firing and all(each.compute.key != compute.key for each in firing.originals):
            original = Original.of(compute, was={name: before[name] for name in controls})
            self._firing = firing.changed(originals=(*firing.originals, original))
        self._cloud.change(compute, controls)
