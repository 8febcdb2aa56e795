"""Putting a workspace under guard, before anything is made in it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

from lakeweir.cloud.deploy.waiting import once_roles_hold
from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.cloud.generations import admin_names, record_generation
from lakeweir.core.errors import ServiceError
from lakeweir.guard.generation import Generation, read_generation


class Admission(Protocol):
    def make_admin(self, application_id: str, name: str) -> None: ...

    def confine_starter_warehouse(self) -> None: ...


@dataclass(frozen=True)
class Safeguard:
    environment: CloudEnvironment
    foundation: Mapping[str, Any]
    """That stack's outputs."""
    find: Callable[[], Generation | None]
    """Asks Azure, which knows of a workspace that Terraform has not recorded."""
    administer: Callable[[Generation], Admission]
    report: Callable[[str], None]

    def guard(self, existing: Generation) -> Generation:
        """The record comes first, since a teardown needs nothing else."""
        self.report("Guarding the workspace")
        lake = self.environment.lake
        before = once_roles_hold(lambda: read_generation(lake), self.report)
        generation = record_generation(lake, existing, self.environment.clock())
        administration, foundation = self.administer(generation), self.foundation
        ids = foundation["guard_client_id"], foundation.get("second_line_client_id")
        for client_id, name in admin_names(self.environment.name, *ids).items():
            administration.make_admin(client_id, name)
        if not (generation.has_job and before and before.guarded_since):
            administration.confine_starter_warehouse()  # A later change is somebody's choice.
        return generation

    def guard_what_stands(self) -> Generation | None:
        """Unless an earlier deployment has finished it."""
        if (existing := self.find()) is None:
            return None
        recorded = once_roles_hold(lambda: read_generation(self.environment.lake), self.report)
        if recorded and recorded.has_job and recorded.workspace_url == existing.workspace_url:
            return recorded
        return self.guard(existing)

    @contextmanager
    def whatever_fails(self) -> Iterator[None]:
        try:
            yield
        except BaseException:  # Ctrl-C too: Azure goes on making the workspace.
            try:
                self.guard_what_stands()
            except ServiceError as error:
                self.report(f"If there is a workspace, it may be unguarded. {error}")
            raise
