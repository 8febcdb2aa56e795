"""A cloud environment's settings and storage, shared by the Functions, the job and `--env`."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from lakeweir.core.errors import UsageError
from lakeweir.core.ports import Clock, Leases, Store
from lakeweir.guard.enforcement import has_fired, why_nothing_may_start
from lakeweir.guard.generation import NO_JOB_YET, Generation
from lakeweir.guard.rule import Policy
from lakeweir.guard.storage import InLake
from lakeweir.project.settings.budget import Budget
from lakeweir.project.settings.environments import Environment


@dataclass(frozen=True)
class CloudEnvironment:
    name: str
    settings: Environment
    landing: Store
    lake: Store
    export: Store
    leases: Leases
    clock: Clock
    budget: Budget | None = None
    unlisted: Mapping[str, str] = field(default_factory=dict, compare=False)
    """The senders' folders that the last listing of landing could not reach, and why."""

    def require_policy(self) -> Policy:
        if self.budget is None:
            raise UsageError(f"{self.name} is not guarded. Give it a `budget` in weir.yml.")
        groups = (*self.settings.names.groups, *self.settings.resource_groups)
        return Policy(self.budget, groups, self.settings.teardown, self.settings.region)

    def why_nothing_may_start(self, generation: Generation | None) -> str | None:
        if why := self.why_nothing_may_be_built(generation):
            return why
        if generation and has_fired(self.lake, generation):
            return (
                "The second line has stopped compute, and the guard has not taken over since. "
                "See runbooks/guard-silent.md."
            )
        return NO_JOB_YET if generation and not generation.has_job else None

    def why_nothing_may_be_built(self, generation: Generation | None) -> str | None:
        """Return why a deployment is blocked, if it is. The second line's firing is no reason."""
        return why_nothing_may_start(InLake(self.lake), generation)
