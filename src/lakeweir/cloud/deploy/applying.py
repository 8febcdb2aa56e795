"""Applies a deployment's plans, guarding the workspace before anything is created in it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from lakeweir.cloud.deploy.deployment import Deployment, Outputs
from lakeweir.cloud.deploy.metastore import PRIVILEGES
from lakeweir.cloud.deploy.package.publishing import let_functions_start
from lakeweir.cloud.deploy.planning import Preview, plan_catalog, plan_keeping_data, plan_stack
from lakeweir.cloud.deploy.terraform.plan import Plan
from lakeweir.cloud.deploy.waiting import once_roles_hold
from lakeweir.core.errors import ServiceError
from lakeweir.guard.generation import Generation

# In the order in which they can be reached again from a new workspace.
_OUTLIVE_A_WORKSPACE = (*PRIVILEGES, "databricks_schema")
_WAREHOUSE, _ITS_GRANTS = "databricks_sql_endpoint.this", "databricks_permissions.warehouse"
_FUNCTION_APP = "azurerm_function_app_flex_consumption"


@dataclass(frozen=True)
class Rollout:
    deployment: Deployment
    preview: Preview
    confirm: Callable[[Plan], None]
    """Asks the user to confirm a plan that destroys something that the preview did not show."""

    def run(self) -> Generation | None:
        """Apply every stack. Returns None if the preview left the workspace out."""
        deployment, preview = self.deployment, self.preview
        if preview.is_first:
            with deployment.stack("bootstrap").locally():
                self._apply_once(preview.plans["bootstrap"])
            deployment.report("Moving Terraform's state to its storage")
            once_roles_hold(deployment.stack("bootstrap").move_state, deployment.report)
        else:
            self._apply(preview.plans["bootstrap"], lambda: plan_stack(deployment, "bootstrap"))
        with self._restarting_functions_on_failure():
            foundation = self._apply_stack("foundation")
        with deployment.guarding_on_failure(foundation):
            # Before there is a workspace, so that the guard finds it even if this is killed.
            deployment.publish_functions(foundation)
            workspace = None if preview.held_back else self._apply_stack("workspace")
            existing = workspace and deployment.generation_of(workspace)
        if not (workspace and existing):
            deployment.guard_any_workspace(foundation)
            return None
        generation = deployment.guard(foundation, existing)
        return deployment.finish(foundation, generation, self._apply_catalog(workspace, generation))

    def _apply_stack(self, name: str) -> Outputs:
        previewed = None if self.preview.is_first else self.preview.plans[name]
        self._apply(previewed, lambda: plan_stack(self.deployment, name))
        return self.deployment.stack(name).outputs()

    def _apply_catalog(self, workspace: Outputs, generation: Generation) -> Outputs:
        deployment, stack = self.deployment, self.deployment.stack("catalog")
        deployment.require_metastore(generation)
        plan = self.preview.plans.get("catalog") or plan_catalog(deployment, workspace)
        administration = deployment.azure.administer(generation)
        wanted = (each for kind in _OUTLIVE_A_WORKSPACE for each in plan.creates(kind))
        kept = [f"{r.type}/{r.name}" for r in wanted if administration.reclaim(r.type, r.name)]
        new = (r for r in plan.creates(*PRIVILEGES) if f"{r.type}/{r.name}" not in kept)
        deployment.require_privileges(generation, {each.type for each in new})
        if recreated := _recreated_warehouse(plan, administration.warehouses):
            deployment.report(f"Adopting the warehouse {recreated}")
            with stack.importing(_WAREHOUSE, recreated, _ITS_GRANTS):
                url = workspace["workspace_url"]
                plan = plan_keeping_data(stack, workspace_url=url, adopt=kept)
        elif kept:
            plan = plan_catalog(deployment, workspace, adopt=kept)
        self._apply(plan, lambda: plan_catalog(deployment, workspace, adopt=kept))
        return stack.outputs()

    def _apply(self, plan: Plan | None, plan_again: Callable[[], Plan]) -> None:
        """Apply a plan. While new Azure roles take effect, plan again and retry."""
        unused = [plan] if plan else []

        def attempt() -> None:
            plan = unused.pop() if unused else plan_again()
            shown = self.preview.plans.get(plan.stack)
            if set(plan.losses).difference(shown.losses if shown else ()):
                self.confirm(plan)
            self._apply_once(plan)

        once_roles_hold(attempt, self.deployment.report)

    def _apply_once(self, plan: Plan) -> None:
        if plan.has_work:
            self.deployment.report(f"Applying {plan.stack}")
            self.deployment.stack(plan.stack).apply()

    @contextmanager
    def _restarting_functions_on_failure(self) -> Iterator[None]:
        """If the block fails, let the Function app start again, since an update stops it."""
        deployment, changes = self.deployment, self.preview.plans["foundation"].changes
        try:
            yield
        except BaseException:
            for app in (r for r in changes if (r.type, r.action) == (_FUNCTION_APP, "update")):
                deployment.report("Letting the guard start again")
                try:
                    let_functions_start(deployment.package, deployment.azure.settings, app.name)
                except ServiceError as error:
                    stopped = "The guard may be stopped until a deployment finishes."
                    deployment.report(f"{stopped} {error}")
            raise


def _recreated_warehouse(plan: Plan, list_warehouses: Callable[[], dict[str, str]]) -> str | None:
    """Find the new id of a warehouse that the guard deleted and created again under its name."""
    for planned in plan.resources:
        if planned.address == _WAREHOUSE and not planned.is_lost:
            existing = list_warehouses()
            if planned.values.get("id") not in existing:
                return next((id_ for id_, name in existing.items() if name == planned.name), None)
    return None
