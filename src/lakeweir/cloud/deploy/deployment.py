"""From a project to a working, guarded environment. Every step can be taken again."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Any, Never, Protocol

from lakeweir.cloud.deploy.metastore import (
    PRIVILEGES,
    Metastore,
    Obstacle,
    not_attached,
    not_granted,
)
from lakeweir.cloud.deploy.package.build import Package
from lakeweir.cloud.deploy.package.publishing import (
    let_functions_start,
    publish_functions,
    publish_job,
)
from lakeweir.cloud.deploy.pricing import Pricing
from lakeweir.cloud.deploy.safeguard import Admission, Safeguard
from lakeweir.cloud.deploy.terraform.losses import losses, require_data_kept
from lakeweir.cloud.deploy.terraform.plan import WORKSPACE, Plan
from lakeweir.cloud.deploy.terraform.stacks import Stack
from lakeweir.cloud.deploy.waiting import comes_true, once_roles_hold
from lakeweir.cloud.environment import CloudEnvironment
from lakeweir.cloud.generations import has_had_a_workspace, record_generation
from lakeweir.core.errors import ServiceError, UsageError
from lakeweir.guard.generation import Generation, read_generation
from lakeweir.guard.ports import Presence
from lakeweir.project.layout import Layout
from lakeweir.project.settings.names import Names

Outputs = dict[str, Any]

# In the order in which they can be reached again from a new workspace.
_OUTLIVE_A_WORKSPACE = (
    "databricks_storage_credential",
    "databricks_credential",
    "databricks_external_location",
    "databricks_catalog",
    "databricks_schema",
)
_WAREHOUSE, _ITS_GRANTS = "databricks_sql_endpoint.this", "databricks_permissions.warehouse"
_FUNCTION_APP = "azurerm_function_app_flex_consumption"
_TORN_DOWN = "Its workspace is gone. `weir rebuild` brings it back."
_TO_APPLY = "Apply it, or let `weir deploy` do so."
_GUARDED = "The workspace is guarded meanwhile."


class Resources(Protocol):
    def has_storage_account(self, group: str, name: str) -> bool: ...

    def presence(self, resource_id: str) -> Presence: ...

    def trial_end(self, workspace_id: str) -> datetime | None: ...

    def existing(self, names: Names) -> Generation | None: ...


class Administration(Admission, Protocol):
    def reclaim(self, resource_type: str, name: str) -> bool:
        """Whether it has survived. If so, this workspace can now use it."""

    def warehouses(self) -> dict[str, str]:
        """Their names, by id."""


@dataclass
class Preview:
    plans: dict[str, Plan] = field(default_factory=dict)
    """The catalog's is missing until a deployment to this workspace has finished."""
    is_first: bool = False
    """There is no storage for Terraform's state yet."""
    is_recorded: bool = False
    """The workspace stands, and is the one that the generation record names."""
    held_back: str | None = None
    """Why only the permanent parts are deployed."""


@dataclass(frozen=True)
class Deployment:
    layout: Layout
    environment: CloudEnvironment
    package: Package
    resources: Resources
    administer: Callable[[Generation], Administration]
    metastore: Callable[[str], Metastore]
    report: Callable[[str], None]
    pricing: Pricing

    def preview(self, *, may_rebuild: bool) -> Preview:
        """Changes nothing."""
        names = self.environment.settings.names
        if self._stack("bootstrap").has_local_state or not self._has_state_storage():
            stacks = ("bootstrap", "foundation", "workspace")
            return Preview({name: self._plan_locally(name) for name in stacks}, is_first=True)

        preview = Preview({name: self._plan(name) for name in ("bootstrap", "foundation")})
        new = preview.plans["foundation"].creates("azurerm_storage_container")
        has_history = "lake" not in (each.name for each in new) and has_had_a_workspace(
            self.environment.lake
        )
        generation = read_generation(self.environment.lake) if has_history else None
        held_back = self.environment.why_nothing_may_be_built(generation) if has_history else None
        if held_back and generation:
            preview.held_back = held_back
            return preview

        workspace = self._plan("workspace")
        # An apply that was killed leaves a workspace that the guard knows, and Terraform does not.
        is_gone = not (generation and not generation.has_job and self.resources.existing(names))
        if has_history and workspace.creates(WORKSPACE) and is_gone and not may_rebuild:
            preview.held_back = _TORN_DOWN
            return preview
        preview.plans["workspace"] = workspace
        if not (workspace.creates(WORKSPACE) or new):
            outputs = self._stack("workspace").outputs()
            url = generation.workspace_url if generation else None
            preview.is_recorded = url == outputs["workspace_url"]
            # Otherwise its plan may fail, and must not keep the workspace from being guarded.
            if preview.is_recorded and generation and generation.has_job:
                preview.plans["catalog"] = self._plan_catalog(outputs)
        return preview

    def carry_out(self, preview: Preview, confirm: Callable[[Plan], None]) -> Generation | None:
        """`confirm` is asked about a plan that destroys what the preview did not show."""

        def apply(plan: Plan | None, plan_afresh: Callable[[], Plan]) -> None:
            """An apply that fails has used its plan up."""
            unused = [plan] if plan else []

            def attempt() -> None:
                plan = unused.pop() if unused else plan_afresh()
                if losses(plan) - losses(preview.plans.get(plan.stack)):
                    confirm(plan)
                self._apply(plan)

            once_roles_hold(attempt, self.report)

        def apply_as_previewed(name: str) -> Outputs:
            apply(None if preview.is_first else preview.plans[name], lambda: self._plan(name))
            return self._stack(name).outputs()

        if preview.is_first:
            with self._stack("bootstrap").locally():
                self._apply(preview.plans["bootstrap"])
            self.report("Moving Terraform's state to its storage")
            once_roles_hold(self._stack("bootstrap").move_state, self.report)
        else:
            apply(preview.plans["bootstrap"], lambda: self._plan("bootstrap"))
        with self._keeping_the_guard_up(preview.plans["foundation"]):
            foundation = apply_as_previewed("foundation")
        safeguard = self._safeguard(foundation)
        with safeguard.whatever_fails():
            # Before there is a workspace, so that the guard finds it even if this is killed.
            self._publish_functions(foundation)
            workspace = None if preview.held_back else apply_as_previewed("workspace")
            existing = workspace and self._existing(workspace)
        if not (workspace and existing):
            safeguard.guard_what_stands()
            return None
        generation = safeguard.guard(existing)

        self._require_metastore(generation)
        plan = preview.plans.get("catalog") or self._plan_catalog(workspace)
        survivors = self._reclaim(plan, generation)
        new = (r for r in plan.creates(*PRIVILEGES) if f"{r.type}/{r.name}" not in survivors)
        self._require_rights(generation, {each.type for each in new})
        if remade := self._remade_warehouse(plan, generation):
            self.report(f"Adopting the warehouse {remade}")
            stack, url = self._stack("catalog"), workspace["workspace_url"]
            with stack.importing(_WAREHOUSE, remade, _ITS_GRANTS):
                plan = _plan_keeping_data(stack, workspace_url=url, adopt=survivors)
        elif survivors:
            plan = self._plan_catalog(workspace, adopt=survivors)
        apply(plan, lambda: self._plan_catalog(workspace, adopt=survivors))
        return self._activate(foundation, generation, self._stack("catalog").outputs())

    def guard_by_hand(self) -> Generation | None:
        """Between stacks that someone applies with Terraform itself."""
        foundation = self._applied("foundation")
        safeguard = self._safeguard(foundation)
        with safeguard.whatever_fails():
            self._publish_functions(foundation)
        generation = safeguard.guard_what_stands()
        if generation and not generation.has_job:
            self._require_metastore(generation)
            self._require_rights(generation, () if generation.replaces else PRIVILEGES)
        return generation

    def finish_by_hand(self) -> Generation:
        """For stacks that someone has applied with Terraform itself."""
        foundation = self._applied("foundation")
        safeguard = self._safeguard(foundation)
        with safeguard.whatever_fails():
            self._publish_functions(foundation)
            workspace = self._applied("workspace")
            if self.resources.presence(workspace["workspace_id"]) != "present":
                raise UsageError(f"{self.environment.name} cannot be finished. {_TORN_DOWN}")
            existing = self._existing(workspace)
        generation = safeguard.guard(existing)
        catalog = self._applied("catalog", _catalog_key(workspace))
        if not generation.has_job:
            self._require_whole("foundation")
            self._require_whole("workspace")
            self._require_whole("catalog", workspace_url=workspace["workspace_url"])
        # Terraform's state is behind the generation record once the guard has deleted it.
        existing_ids = self.administer(generation).warehouses()
        if generation.has_job and catalog["warehouse_id"] not in existing_ids:
            catalog["warehouse_id"] = generation.warehouse_id
        return self._activate(foundation, generation, catalog)

    @contextmanager
    def _keeping_the_guard_up(self, plan: Plan) -> Iterator[None]:
        """An update stops the Function app, and after a failure no publishing would start it."""
        try:
            yield
        except BaseException:
            for app in (r for r in plan.changes if (r.type, r.action) == (_FUNCTION_APP, "update")):
                self.report("Letting the guard start again")
                try:
                    let_functions_start(self.package, self.environment.settings, app.name)
                except ServiceError as error:
                    self.report(f"The guard may be stopped until a deployment finishes. {error}")
            raise

    def _safeguard(self, foundation: Outputs) -> Safeguard:
        find = partial(self.resources.existing, self.environment.settings.names)
        return Safeguard(self.environment, foundation, find, self.administer, self.report)

    def _existing(self, workspace: Outputs) -> Generation:
        return Generation(
            number=0,
            workspace_id=workspace["workspace_id"],
            workspace_url=workspace["workspace_url"],
            managed_resource_group_id=workspace["managed_resource_group_id"],
            nat_gateway_id=workspace.get("nat_gateway_id"),
            public_ip_id=workspace.get("public_ip_id"),
            trial_ends_at=self.resources.trial_end(workspace["workspace_id"]),
        )

    def _require_metastore(self, generation: Generation) -> None:
        def is_attached() -> bool:
            return self.metastore(generation.workspace_url).is_attached()

        if not comes_true(is_attached, "a metastore to be attached", self.report):
            login, settings = (
                self.metastore(generation.workspace_url).login(),
                self.environment.settings,
            )
            raise _stopped_by(not_attached(login, settings.names.workspace, settings.region))

    def _require_rights(self, generation: Generation, to_make: Collection[str]) -> None:
        """A metastore that does not show them is left to refuse the apply."""
        metastore = self.metastore(generation.workspace_url)
        needed = [privilege for kind, privilege in PRIVILEGES.items() if kind in to_make]
        if lacking := needed and metastore.lacks(needed):
            raise _stopped_by(not_granted(metastore.login(), lacking))

    def _activate(self, foundation: Outputs, guarded: Generation, catalog: Outputs) -> Generation:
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

    def _publish_functions(self, foundation: Outputs) -> None:
        self.report("Publishing the Functions")
        given = self.package, self.environment.settings, foundation["function_app"]
        once_roles_hold(lambda: publish_functions(*given), self.report)

    def _remade_warehouse(self, plan: Plan, generation: Generation) -> str | None:
        """One that the guard has deleted and made again has its old name, and a new id."""
        for planned in plan.resources:
            if planned.address == _WAREHOUSE and not planned.is_lost:
                existing = self.administer(generation).warehouses()
                if planned.values.get("id") not in existing:
                    return next((k for k, name in existing.items() if name == planned.name), None)
        return None

    def _reclaim(self, plan: Plan, generation: Generation) -> list[str]:
        administration = self.administer(generation)
        wanted = (each for kind in _OUTLIVE_A_WORKSPACE for each in plan.creates(kind))
        return [f"{r.type}/{r.name}" for r in wanted if administration.reclaim(r.type, r.name)]

    def _plan_locally(self, name: str) -> Plan:
        self.report(f"Planning {name}")
        with self._stack(name).locally():
            return _plan_keeping_data(self._stack(name))

    def _plan(self, name: str, key: str | None = None, **variables: object) -> Plan:
        self.report(f"Planning {name}")
        self._stack(name).connect(key)
        return _plan_keeping_data(self._stack(name), **variables)

    def _plan_catalog(self, workspace: Outputs, **more: object) -> Plan:
        key, url = _catalog_key(workspace), workspace["workspace_url"]
        return self._plan("catalog", key, workspace_url=url, **more)

    def _apply(self, plan: Plan) -> None:
        if plan.has_work:
            self.report(f"Applying {plan.stack}")
            self._stack(plan.stack).apply()

    def _applied(self, name: str, key: str | None = None) -> Outputs:
        if not self._has_state_storage():
            raise _not_applied("bootstrap")
        self.report(f"Reading {name}")
        self._stack(name).connect(key)
        if outputs := self._stack(name).outputs():
            return _ByHand(name, outputs)
        raise _not_applied(name)

    def _require_whole(self, name: str, **variables: object) -> None:
        """An apply that fails still leaves outputs, even of what it did not make."""
        self.report(f"Checking that {name} is whole")
        changes = self._stack(name).plan(**variables).changes
        if lacking := [each.address for each in changes if each.action in ("create", "replace")]:
            more = f" and {len(lacking) - 1} more" if lacking[1:] else ""
            raise UsageError(
                f"The stack {name} is only partly applied, and lacks {lacking[0]}{more}. "
                f"{_TO_APPLY} {_GUARDED}"
            )

    def _has_state_storage(self) -> bool:
        names = self.environment.settings.names
        return self.resources.has_storage_account(names.state_group, names.state_account)

    def _stack(self, name: str) -> Stack:
        rate = self.pricing.exchange_rate if name == "foundation" else None
        defaults = {"exchange_rate": rate} if rate else {}
        return Stack(name, self.layout, self.environment.name, self.environment.settings, defaults)


def _stopped_by(obstacle: Obstacle) -> UsageError:
    return UsageError(f"{obstacle}\nThen run this again. {_GUARDED}")


def _not_applied(stack: str) -> UsageError:
    guarded = f" {_GUARDED}" if stack == "catalog" else ""
    return UsageError(f"The stack {stack} is not applied. {_TO_APPLY}{guarded}")


class _ByHand(dict[str, Any]):
    """The outputs of an apply that may have stopped half way."""

    def __init__(self, stack: str, outputs: Outputs) -> None:
        super().__init__(outputs)
        self._stack = stack

    def __missing__(self, name: str) -> Never:
        raise _not_applied(self._stack)


def _plan_keeping_data(stack: Stack, **variables: object) -> Plan:
    plan = stack.plan(**variables)
    require_data_kept(plan, stack.by_hand)
    return plan


def _catalog_key(workspace: Outputs) -> str:
    """The Databricks provider refuses a state that it wrote for another workspace."""
    return f"catalog-{workspace['workspace_number']}"
