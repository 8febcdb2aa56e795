"""The steps that every kind of deployment shares. Each is safe to repeat."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from lakeweir.cloud.deploy.azure import Azure
from lakeweir.cloud.deploy.metastore import PRIVILEGES, not_attached, not_granted
from lakeweir.cloud.deploy.package.build import Package
from lakeweir.cloud.deploy.package.publishing import publish_functions, publish_job
from lakeweir.cloud.deploy.pricing import Pricing
from lakeweir.cloud.deploy.terraform.stacks import Stack
from lakeweir.cloud.deploy.waiting import comes_true, once_roles_hold
from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.cloud.generations import admin_names, record_generation
from lakeweir.core.errors import ServiceError, UsageError
from lakeweir.guard.generation import Generation, read_generation
from lakeweir.project.layout import Layout

Outputs = dict[str, Any]
"""A Terraform stack's outputs. An argument that holds them is named after its stack."""

TORN_DOWN = "Its workspace is gone. `weir rebuild` brings it back."
GUARDED = "The workspace is guarded meanwhile."
_RETRY = f"Then run this again. {GUARDED}"


@dataclass(frozen=True)
class Deployment:
    layout: Layout
    environment: CloudEnvironment
    package: Package
    azure: Azure
    pricing: Pricing
    report: Callable[[str], None]

    def stack(self, name: str) -> Stack:
        rate = self.pricing.exchange_rate if name == "foundation" else None
        defaults = {"exchange_rate": rate} if rate else {}
        return Stack(name, self.layout, self.environment.name, self.environment.settings, defaults)

    def publish_functions(self, foundation: Outputs) -> None:
        self.report("Publishing the Functions")
        given = self.package, self.environment.settings, foundation["function_app"]
        once_roles_hold(lambda: publish_functions(*given), self.report)

    @contextmanager
    def guarding_on_failure(self, foundation: Outputs) -> Iterator[None]:
        try:
            yield
        except BaseException:  # Ctrl-C too, since Azure goes on creating the workspace.
            try:
                self.guard_any_workspace(foundation)
            except ServiceError as error:
                self.report(f"If there is a workspace, it may be unguarded. {error}")
            raise

    def generation_of(self, workspace: Outputs) -> Generation:
        return Generation(
            number=0,
            workspace_id=workspace["workspace_id"],
            workspace_url=workspace["workspace_url"],
            managed_resource_group_id=workspace["managed_resource_group_id"],
            nat_gateway_id=workspace.get("nat_gateway_id"),
            public_ip_id=workspace.get("public_ip_id"),
            trial_ends_at=self.azure.resources.trial_end(workspace["workspace_id"]),
        )

    def guard(self, foundation: Outputs, existing: Generation) -> Generation:
        """Record a workspace for the guard, and make the guard and the second line its admins."""
        self.report("Guarding the workspace")
        before = self._recorded()
        generation = record_generation(self.environment.lake, existing, self.environment.clock())
        administration = self.azure.administer(generation)
        ids = foundation["guard_client_id"], foundation.get("second_line_client_id")
        for client_id, name in admin_names(self.environment.name, *ids).items():
            administration.make_admin(client_id, name)
        if not (generation.has_job and before and before.guarded_since):
            administration.confine_starter_warehouse()  # A later change is somebody's choice.
        return generation

    def guard_any_workspace(self, foundation: Outputs) -> Generation | None:
        """Guard the workspace that Azure reports, unless an earlier deployment has finished it."""
        if (existing := self.azure.resources.existing(self.azure.names)) is None:
            return None
        recorded = self._recorded()
        if recorded and recorded.has_job and recorded.workspace_url == existing.workspace_url:
            return recorded
        return self.guard(foundation, existing)

    def require_metastore(self, generation: Generation) -> None:
        def is_attached() -> bool:
            return self.azure.metastore(generation.workspace_url).is_attached()

        if not comes_true(is_attached, "a metastore to be attached", self.report):
            login = self.azure.metastore(generation.workspace_url).login()
            obstacle = not_attached(login, self.azure.names.workspace, self.azure.settings.region)
            raise UsageError(f"{obstacle}\n{_RETRY}")

    def require_privileges(self, generation: Generation, to_create: Collection[str]) -> None:
        """Fail if the login lacks a metastore privilege needed to create these resource types."""
        metastore = self.azure.metastore(generation.workspace_url)
        needed = [privilege for kind, privilege in PRIVILEGES.items() if kind in to_create]
        if lacking := needed and metastore.lacks(needed):
            raise UsageError(f"{not_granted(metastore.login(), lacking)}\n{_RETRY}")

    def finish(self, foundation: Outputs, guarded: Generation, catalog: Outputs) -> Generation:
        """Publish the job, and record it in the generation, after which runs can start."""
        self.report("Publishing the job")
        variables = {
            "environment": self.environment.name,
            "launcher": foundation["guard_client_id"],
            "service_principal": foundation["job_client_id"],
            "credential": catalog["service_credential"],
        }
        finished = guarded.changed(
            job_id=publish_job(self.package, guarded.workspace_url, variables),
            warehouse_id=catalog["warehouse_id"],
            catalog=catalog["catalog"],
            smoke_catalog=catalog["smoke_catalog"],
            lake_url=foundation["lake_url"],
        )
        return record_generation(self.environment.lake, finished, self.environment.clock())

    def _recorded(self) -> Generation | None:
        return once_roles_hold(lambda: read_generation(self.environment.lake), self.report)


def catalog_state_key(workspace: Outputs) -> str:
    """Return the name of the catalog stack's Terraform state. Each workspace needs its own."""
    return f"catalog-{workspace['workspace_number']}"
